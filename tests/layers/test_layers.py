"""No folder of src/ includes one above it. docs/architecture.md lists them in this order."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
LAYERS = re.findall(r"^\| `(\w+)/` \|", (ROOT / "docs/architecture.md").read_text(), re.M)
BACKENDS = sorted(ROOT.glob("src-*"))


def sources(folder):
    return [path for path in folder.rglob("*") if re.search(r"\.(cpp|hpp|cuh?)\b", path.name)]


def includes(folder):
    """Each file, with each header that it includes."""
    found = [
        (str(path.relative_to(ROOT)), header)
        for path in sources(folder)
        for header in re.findall(r'#\s*include\s*["<](.+?)[">]', path.read_text())
    ]
    assert found
    return found


def test_every_file_of_src_is_in_a_layer():
    assert sorted(path.name for path in (ROOT / "src").iterdir()) == sorted(LAYERS)


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_includes_only_those_below(layer):
    forbidden = {*LAYERS[: LAYERS.index(layer)], ".."}
    found = includes(ROOT / "src" / layer)
    assert [pair for pair in found if pair[1].split("/")[0] in forbidden] == []


@pytest.mark.parametrize("folder", BACKENDS, ids=lambda folder: folder.name)
def test_a_back_end_knows_nothing_above_the_methods(folder):
    forbidden = {*LAYERS[: LAYERS.index("methods")], ".."}
    assert [pair for pair in includes(folder) if pair[1].split("/")[0] in forbidden] == []


def test_only_one_folder_calls_mpi():
    found = [pair for folder in (ROOT / "src", *BACKENDS) for pair in includes(folder)]
    users = {str(Path(path).parent) for path, header in found if re.search(r"\bmpi[./]", header)}
    assert users == {"src/parallel/mpi"}


def test_the_library_leaves_the_process_to_its_client():
    printing = r"stdout|stderr|std::c(out|err|log)|f?puts|f?printf|perror|fmt::print"
    calls = rf"\b({printing}|getopt\w*|sigaction|signal|exit|(set|unset|put)env)\b[(,) ]"
    library = [path for layer in LAYERS[1:] for path in sources(ROOT / "src" / layer)]
    library += [path for folder in BACKENDS for path in sources(folder)]
    code = {path.name: re.sub(r'//.*|".*"', "", path.read_text()) for path in library}
    assert [name for name, text in code.items() if re.search(calls, text)] == []

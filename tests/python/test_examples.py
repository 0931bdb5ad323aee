"""The examples, and the Python of the README and the manual, run as they stand."""

import re
import sys

import pytest
from driver import ROOT
from manual import code, execute, page


@pytest.mark.parametrize(
    ("name", "within"),
    [
        ("elastic_constants", 0.001),
        ("vacancy_migration", 0.002),
        ("stacking_fault", 0.002),
        ("melting_point", 0.02),
        ("nanoindentation", 0.02),
        ("nanowire", 0.03),
        ("thermal_conductivity", 0.1),
        ("cascade", 0.03),
        ("segregation", 0.15),
    ],
)
def test_an_example_finds_the_known_value(tmp_path, name, within):
    output = execute([sys.executable, ROOT / f"examples/{name}.py"], tmp_path)
    pairs = re.findall(r"= (\S+) .*(?:LAMMPS|published) (\S+)", output)
    assert 0 < len(pairs) == len(output.splitlines())
    for found, published in pairs:
        assert float(found) == pytest.approx(float(published), rel=within)
    assert (tmp_path / f"{name}.png").stat().st_size > 5000
    manual = page("examples.md")
    assert all(line in manual for line in output.splitlines())


@pytest.mark.parametrize(
    "name",
    [
        "../README.md",
        "guides/materials.md",
        "python.md",
        "parts.md",
        "potentials.md",
        "monte-carlo.md",
    ],
)
def test_a_page_prints_what_it_shows(tmp_path, name):
    text = page(name).split("\n## Several ranks")[0]
    text = text.split("\n## Press a tip")[-1]  # tests/program has the guide's other parts
    if "ovito" in text:
        pytest.importorskip("ovito")
    output = execute([sys.executable, "-c", code(text, "python")], tmp_path)
    shown = re.findall(r"^print\(.*\) +# (.*)$", text, re.MULTILINE)
    assert shown
    assert output.splitlines() == shown

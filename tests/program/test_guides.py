"""Runs the code blocks of the guides, and of the pages that are all commands, as they stand."""

import re
import sys

import numpy as np
import pytest
from driver import HAS_MPI, PROGRAM, ROOT, lammps_potential
from manual import code, execute, page
from samples import assert_close

MATERIALS = page("guides/materials.md").split("\n## Press a tip")[0]  # tests/python has that
SLAB, _, BEYOND = MATERIALS.partition("\n## Bring your own")

# A cluster's commands run on two ranks here. Of a flag that is given twice, the last counts.
CLUSTER = """
salloc() { :; }
srun() { mpirun -np 2 "$@" -x 6 -y 6 -z 6 --backend openmp --duration 0; }
scontrol() { echo "a healthy host was drained"; exit 1; }
"""

pytestmark = pytest.mark.long


def assert_shows(text, output):
    shown = code(text, "text").splitlines()
    assert shown
    assert [line for line in shown if line not in output.splitlines()] == []


def test_the_guide_to_machines(tmp_path):
    pytest.importorskip("matplotlib")
    if not HAS_MPI:
        pytest.skip("this build has no MPI")
    guide = page("guides/machines.md")
    output = execute(["bash", "-euc", CLUSTER + code(guide, "sh")], tmp_path)
    assert_shows(guide, output)
    assert output.count("State checksum  : 810219d9fefc2b86") == 2
    assert output.count("Held against    : the bundled figure") == 4
    assert (tmp_path / "screen.png").exists()


def test_the_screen_and_the_script_of_the_readme(tmp_path):
    lammps_potential("Cu_mishin1.eam.alloy")
    if not HAS_MPI:
        pytest.skip("this build has no MPI")
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    commands = code(page("../README.md").partition("\n## ")[2], "sh")  # after those that build
    output = execute(["bash", "-euc", CLUSTER + commands], tmp_path)
    assert "Held against    : the bundled figure" in output
    assert "Verdict: PASS" in output


def test_the_guide_to_the_code(tmp_path):
    if not HAS_MPI:
        pytest.skip("comd_faulty needs MPI")
    guide = page("guides/code.md")
    (tmp_path / "build").symlink_to(PROGRAM.parents[1])
    commands = code(guide, "sh").replace("scripts/test -R '^unit$'\n", "")  # which built this
    assert_shows(guide, execute(["bash", "-euc", commands], tmp_path))

    rows = re.findall(r"^\| \d+ \| `(.*?)` \| (.*) \|$", guide, re.MULTILINE)
    assert len(rows) == 12
    for file, advice in rows:
        source = (ROOT / "src" / file).read_text()
        assert [name for name in re.findall(r"`(\w+)`", advice) if name not in source] == []


@pytest.mark.parametrize("name", ["samples.md", "methods.md"])
def test_the_commands_of_a_page_pass(tmp_path, name):
    lammps_potential("Fe_mm.eam.fs")
    pytest.importorskip("matplotlib")
    output = execute(["bash", "-euc", code(page(name), "sh")], tmp_path)
    assert output.count("Verdict         : PASS") == output.count("Verdict") > 5


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    """The folder in which the shell blocks ran, and their output."""
    lammps_potential("CuNi.eam.alloy")
    pytest.importorskip("matplotlib")
    folder = tmp_path_factory.mktemp("example")
    return folder, execute(["bash", "-euc", code(MATERIALS, "sh")], folder)


def test_the_commands_melt_plot_and_restart(example):
    folder, output = example
    assert re.findall(r"Verdict +: (\w+)", output) == ["PASS"] * 3
    assert_shows(BEYOND, output)
    assert (folder / "melt.png").read_bytes().startswith(b"\x89PNG")
    melt, liquid = (
        np.genfromtxt(folder / name, delimiter=",", names=True)
        for name in ("melt.csv", "liquid.csv")
    )
    assert melt["temperature"][-20:].mean() == pytest.approx(2200, rel=0.1)
    assert liquid[0] == melt[-1]
    assert liquid["step"][-1] == 2500
    assert_close(liquid["total_energy"], liquid["total_energy"][0], 1e-3)


@pytest.mark.usefixtures("ase_io")
def test_ase_prints_what_the_page_shows(example):
    folder, _ = example
    lines = execute([sys.executable, "-c", code(SLAB, "python")], folder).splitlines()
    shown = code(SLAB, "text").splitlines()
    assert [line for line in lines if line in shown] == shown
    order = [float(line.split()[-1]) for line in lines[1:]]
    assert (len(order), order[0]) == (16, 1)
    assert max(order[-6:]) < 0.15

"""Runs the code blocks of docs/example-slab.md as they stand."""

import re
import sys

import numpy as np
import pytest
from driver import lammps_potential
from manual import code, execute, page
from samples import assert_close

PAGE = page("example-slab.md")

pytestmark = pytest.mark.long


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    """The folder in which the shell blocks ran, and their output."""
    lammps_potential("CuNi.eam.alloy")
    pytest.importorskip("matplotlib")
    folder = tmp_path_factory.mktemp("example")
    return folder, execute(["bash", "-euc", code(PAGE, "sh")], folder)


def test_the_commands_melt_plot_and_restart(example):
    folder, output = example
    assert re.findall(r"Verdict +: (\w+)", output) == ["PASS", "PASS"]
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
    lines = execute([sys.executable, "-c", code(PAGE, "python")], folder).splitlines()
    shown = code(PAGE, "text").splitlines()
    assert [line for line in lines if line in shown] == shown
    order = [float(line.split()[-1]) for line in lines[1:]]
    assert (len(order), order[0]) == (16, 1)
    assert max(order[-6:]) < 0.15

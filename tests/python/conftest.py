"""Tests of the installed package: scripts/test-python installs it and runs them.

They use the program that came with it, unless COMD_PROGRAM names another.
"""

import os
import sys
from pathlib import Path

import pytest

os.environ.setdefault("COMD_PROGRAM", str(Path(sys.executable).with_name("CoMD")))
sys.path.insert(0, str(Path(__file__).parents[1] / "program"))

from driver import Program

import comd


@pytest.fixture
def program(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Program(tmp_path)


@pytest.fixture(params=["openmp", "cuda"])
def backend(request):
    try:
        comd.Simulation(backend=request.param, nx=2)
    except comd.InputError as error:
        (pytest.fail if os.environ.get("COMD_REQUIRE_GPU") == "1" else pytest.skip)(str(error))
    return request.param


@pytest.fixture
def alloy():
    """Rattled, in a cell that is tilted and turned, with some atoms outside it."""
    from ase.build import bulk

    atoms = bulk("Cu", "fcc", a=3.58).repeat((3, 4, 2))
    atoms.symbols[::3] = "Ni"
    atoms.rattle(0.08, seed=1)
    atoms.rotate(25, (1, 2, 3), rotate_cell=True)
    atoms.positions[5] += 2 * atoms.cell[1]
    return atoms

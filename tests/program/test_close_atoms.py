"""Atoms that come very close get the right energy, or a FAIL: never a sum that is out of range."""

import numpy as np
import pytest
from driver import cube, fault_file
from samples import ArmouredMetal, write_xyz

COPPER = "-e --convention lammps"


@pytest.mark.parametrize(("precision", "within"), [("double", 1e-6), ("mixed", 1e-2)])
def test_a_dimer_whose_force_is_gentle_and_whose_density_is_not(comd, backend, precision, within):
    flags = f"{COPPER} {fault_file('dimer.xyz')} --minimize -N 0 --precision {precision}"
    energy = comd(flags, backend=backend).rows[0]["potential_energy"]
    assert energy == pytest.approx(-12.652984, abs=within)  # LAMMPS


@pytest.mark.long
def test_a_thoroughly_rattled_crystal_relaxes(comd, backend):
    flags = f"{COPPER} {cube(3)} -r 1.1 --seed 1 --minimize"
    whole = comd(flags)
    assert whole.results["converged"]
    comd(f"{flags} -N 13 --checkpoint state", backend=backend, ranks=2)
    assert comd("--restart state", backend=backend).rows[-1] == whole.rows[-1]


@pytest.mark.parametrize("kev", [100, 200])
def test_a_head_on_collision(comd, backend, kev):
    speed = np.sqrt(2 * 63.55 * 1000 * kev)  # as a momentum, in ASE's unit
    atoms = [[10, 15, 15, speed, 0, 0], [12.49, 15.003, 15, 0, 0, 0]]
    columns = "Properties=species:S:1:pos:R:3:momenta:R:3"
    pair = write_xyz(comd.folder / "pair.xyz", ["Cu"] * 2, atoms, 30 * np.eye(3), columns)
    flags = f"{ArmouredMetal().write(comd.folder)} --convention lammps {pair} --max-move 0.002"
    run = comd(f"{flags} -N 2500 -n 10", backend=backend)
    assert max(run.column("potential_energy")) > 0.45 * run.rows[0]["kinetic_energy"]
    assert run.rows[-1]["total_energy"] == pytest.approx(run.rows[0]["total_energy"], rel=1e-4)
    assert run.checksum == comd(f"{flags} -N 2500 -n 500").checksum
    mixed = comd.attempt(f"{flags} -N 2500 --precision mixed", backend=backend)
    assert (mixed.status, "--precision double" in mixed.results["reasons"][0]) == (1, True)

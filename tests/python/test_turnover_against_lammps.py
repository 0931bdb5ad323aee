"""Atoms come and go as in LAMMPS. Its draws are not ours, so each case leaves nothing to chance."""

import numpy as np
from with_lammps import assert_close, lammps, simulation, write_sample

import comd

SLAB = "p p f"
NVE = "fix nve all nve\n"
HEADROOM = "change_box all z final 0 50 units box\n"
SPECK = 1e-9  # Å, the edge of a region that is as good as a point
COLUMNS = ["atoms", "pe", "ke"]


def speck(x, y, z):
    """Returns the region, and LAMMPS's command for it."""
    sides = [(low, low + SPECK) for low in (x, y, z)]
    numbers = " ".join(f"{low!r} {high!r}" for low, high in sides)
    return comd.Block(*sides), f"region speck block {numbers} units box\n"


def assert_same_totals(ours, theirs, rows=slice(None)):
    np.testing.assert_array_equal(ours["atoms"][rows], theirs["atoms"][rows])
    assert_close((ours["potential_energy"] * ours["atoms"])[rows], theirs["pe"][rows], 1e-8)
    assert_close((ours["kinetic_energy"] * ours["atoms"])[rows], theirs["ke"][rows])


def test_deposit(tmp_path):
    """Each atom appears out of the others' range, so it is no matter where in the step it does."""
    write_sample(tmp_path / "sample.data")
    run = simulation(tmp_path, SLAB)
    region, command = speck(4, 9, 29)
    run.add(comd.Deposit(3, 40, region, velocity=(0.004, 0, -0.03), rise=0.06, element="Ni"))
    ours = run.run(100)
    fix = "fix f all deposit 3 2 40 1 region speck vx 4 4 vz -30 -30 rate 60 units box"
    theirs, atoms = lammps(tmp_path, HEADROOM + NVE + command + fix, COLUMNS, ["z", "vz"], SLAB)
    assert theirs["atoms"][-1] == 323
    assert abs(atoms[320, 2] + 30) > 0.01  # the first one has felt the surface
    assert_same_totals(ours, theirs)
    assert_close(run.measure(comd.Property("position"))[:, 2], atoms[:, 1])


def test_evaporate(tmp_path):
    """LAMMPS removes atoms before a step's second kick, so only the places agree from then on."""
    write_sample(tmp_path / "sample.data")
    run = simulation(tmp_path)
    run.add(comd.Evaporate(50, 100, atoms=comd.Sphere((4, 9, 14), 4)))
    ours = run.run(100)
    commands = NVE + "region r sphere 4 9 14 4 units box\nfix f all evaporate 100 50 r 1"
    theirs, atoms = lammps(tmp_path, commands, COLUMNS)
    assert 270 < len(atoms) < 320
    assert list(run.ids + 1) == list(atoms[:, 0])
    assert_same_totals(ours, theirs, slice(-1))
    assert_close(run.atoms.get_potential_energy(), theirs["pe"][-1], 1e-8)


def test_atoms_are_lost_through_a_fixed_face(tmp_path):
    """Both look every 20 steps here. The top layer is thrown at the face, and passes it as one."""
    write_sample(tmp_path / "sample.data", heat=0)
    run = simulation(tmp_path, SLAB)
    run.apply(comd.SetVelocity((0, 0, 0.05), atoms=comd.Block(z=(21, None))))
    run.add(comd.FixedFaces(high="z", lost="ignore"))
    ours = run.run(20)
    commands = f"""{NVE}region top block INF INF INF INF 21 INF units box
        group top region top
        velocity top set 0 0 50 units box
        neighbor 4.0 bin
        neigh_modify every 20"""
    last = "dump_modify atoms every 20\nrun 20"
    theirs, atoms = lammps(tmp_path, commands, COLUMNS, boundary=SLAB, last=last)
    assert len(atoms) == 288
    assert list(run.ids + 1) == list(atoms[:, 0])
    assert_same_totals(ours, theirs, slice(-1))


def test_creating_at_random(tmp_path):
    write_sample(tmp_path / "sample.data")
    region, command = speck(4, 9, 14)
    run = simulation(tmp_path)
    run.apply(comd.CreateAtRandom(1, region, element="Ni"))
    theirs, _ = lammps(tmp_path, command + "create_atoms 2 random 1 7 speck", COLUMNS, last="run 0")
    assert_close(run.run(0)["potential_energy"] * 321, theirs["pe"])

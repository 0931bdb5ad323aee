"""A simulation is changed between two steps, copied and pickled."""

import copy
import pickle
import shutil

import numpy as np
import pytest
from ase import Atoms
from ase.build import bulk
from driver import POTENTIALS
from numpy.testing import assert_allclose, assert_array_equal
from test_simulation import CRYSTAL, MISHIN, copper, python

import comd
from comd.ase import EAM

CUNI = "CuNi.eam.alloy"

pytestmark = pytest.mark.filterwarnings("error::comd.SimulationWarning")

CHANGES = """
from ase import Atoms
run = comd.Simulation(potential="CuNi.eam.alloy", elements="Cu", nx=6, ny=4, nz=4, **MACHINE)
run.run(10)
hole = run.atoms.positions[100]
run.remove([100, 5, 383])
run.run(10, thermostat="langevin", target_temp=900)
ids = run.add(Atoms("Ni", [hole]))
run.set_element(range(20, 300, 7), "Ni")
run.run(10)
run.set_cell(run.atoms.cell * 1.01 + [[0, 0, 0], [0.5, 0, 0], [0, 0, 0]])
twin = run.copy()
run.run(30)
twin.run(30)
assert twin.checksum == run.checksum
if "comm" not in MACHINE or MACHINE["comm"].rank == 0:
    print(ids, end=" ")
results = run.checksum, run.atoms.get_forces().sum(axis=1)[:3], run.ids.sum()
if "comm" not in MACHINE or MACHINE["comm"].rank == 0:
    print(*results)
"""


def test_changes_have_the_same_bits_on_any_ranks(tmp_path, backend):
    pytest.importorskip("mpi4py")
    alone = python(f"MACHINE = dict(backend='openmp'){CHANGES}", tmp_path).stdout
    assert alone.startswith("[383] ")
    machine = f"from mpi4py import MPI\nMACHINE = dict(comm=MPI.COMM_WORLD, backend={backend!r})"
    for ranks in ("1", "3"):
        assert python(machine + CHANGES, tmp_path, ["mpirun", "-np", ranks]).stdout == alone


def test_the_atoms_carry_the_calculators_results(alloy, backend):
    run = comd.Simulation(alloy, potential=CUNI, temp=300, backend=backend)
    run.run(5)
    run.remove(3)
    run.set_element([1, 2], "Ni")
    found = run.atoms
    assert found.symbols[:3].get_chemical_formula() == "Ni3"
    assert_array_equal(run.ids, np.delete(np.arange(len(alloy)), 3))
    fresh = found.copy()
    fresh.calc = EAM(CUNI, backend="openmp")
    for name in ("potential_energy", "potential_energies", "forces", "stress", "stresses"):
        getter = getattr(Atoms, f"get_{name}")
        assert_allclose(getter(found), getter(fresh), atol=1e-8, err_msg=name)


def test_the_potential_is_read_only_once(tmp_path, backend):
    own = shutil.copy(POTENTIALS / CUNI, tmp_path)
    runs = [comd.Simulation(copper(), potential=name, backend=backend) for name in (own, CUNI)]
    (tmp_path / CUNI).unlink()
    for run in runs:
        run.run(3, thermostat="csvr")
        run.set_element(0, "Ni")
        run.atoms = run.atoms[:-1]
        run.minimize(pressure=0)
    assert pickle.loads(pickle.dumps(runs[0])).checksum == runs[1].checksum


def test_a_call_may_move_to_another_back_end(backend):
    run, stays = (comd.Simulation(**CRYSTAL, backend="openmp", simd="portable") for _ in "ab")
    run.run(10)
    run.run(10, backend=backend, simd="auto")
    stays.run(20)
    assert (run.backend, run.checksum) == (backend, stays.checksum)


@pytest.mark.parametrize("twin_of", [copy.deepcopy, lambda run: pickle.loads(pickle.dumps(run))])
@pytest.mark.parametrize("steps", [None, 7])
def test_a_copy_goes_on_alike_and_alone(tmp_path, backend, twin_of, steps):
    thermo = tmp_path / "thermo.csv"
    run = comd.Simulation(copper(), potential=MISHIN, temp=900, thermo=thermo, backend=backend)
    if steps:
        run.run(steps, pressure=0, final_temp=300, ramp_steps=20)
    twin = twin_of(run)
    rows = run.run(20)
    written = thermo.read_text()
    assert twin.step == (steps or 0)
    assert_array_equal(twin.run(20)["total_energy"], rows["total_energy"])
    assert (twin.checksum, thermo.read_text()) == (run.checksum, written)


def test_a_minimisation_is_copied_in_mid_course(backend):
    run = comd.Simulation(copper()[1:], potential=MISHIN, backend=backend)
    with pytest.warns(comd.SimulationWarning):
        run.minimize(3)
    twin = pickle.loads(pickle.dumps(run))
    assert_array_equal(twin.minimize()["potential_energy"], run.minimize()["potential_energy"])


@pytest.mark.parametrize(
    ("change", "error", "reason"),
    [
        (lambda run: run.remove([0, 108]), comd.InputError, "no atom has 1 of the 2 ids"),
        (lambda run: run.remove(range(108)), comd.InputError, "no atom would be left"),
        (lambda run: run.remove(run.ids > 5), TypeError, "mask"),
        (lambda run: run.set_element(0, "Fe"), comd.InputError, "Fe"),
        (lambda run: run.add(run.atoms[50:51]), comd.AtomsOverlap, "overlaps atom 50"),
        (lambda run: run.set_cell([10, 10, 0]), comd.InputError, "length along z is 0"),
    ],
)
def test_a_refused_change_changes_nothing(backend, change, error, reason):
    run, untouched = (comd.Simulation(copper(), potential=MISHIN, backend=backend) for _ in "ab")
    run.run(5)
    with pytest.raises(error, match=reason):
        change(run)
    run.run(5)
    untouched.run(10)
    assert run.checksum == untouched.checksum


def test_a_failed_check_has_its_step_and_its_atom(backend):
    atoms = copper()
    atoms.set_velocities(np.outer(np.arange(108) == 17, [20, 0, 0]))
    with pytest.raises(comd.CheckFailed) as failure:
        comd.Simulation(atoms, potential=MISHIN, backend=backend).run(1)
    assert (failure.value.step, failure.value.atom) == (0, 17)


def test_the_calculator_follows_swaps_with_the_bits_of_a_new_one(backend):
    atoms = bulk("Cu", "fcc", a=3.57, cubic=True).repeat(3)
    atoms.symbols[::2] = "Ni"
    atoms.rattle(0.05, seed=2)
    atoms.calc = EAM(CUNI, backend=backend)
    for pair in ([4, 5], [0, 1], [7, 106], [0, 1]):
        atoms.numbers[pair] = atoms.numbers[pair[::-1]]
        assert_array_equal(atoms.get_forces(), EAM(CUNI, backend="openmp").get_forces(atoms))

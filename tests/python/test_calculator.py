import copy

import ase.io
import numpy as np
import pytest
from ase import Atoms
from ase.build import bulk
from ase.calculators.eam import EAM as AseEam  # noqa: N811
from ase.calculators.fd import calculate_numerical_forces, calculate_numerical_stress
from ase.filters import FrechetCellFilter
from ase.optimize import BFGS
from driver import POTENTIALS
from numpy.testing import assert_allclose, assert_array_equal

import comd
from comd.ase import EAM

CUNI, MISHIN = "CuNi.eam.alloy", "Cu_mishin1.eam.alloy"
PROPERTIES = ("energy", "energies", "forces", "stress", "stresses")


@pytest.mark.parametrize("pbc", [True, [True, False, True], False])
def test_it_agrees_with_ases_own(alloy, backend, pbc):
    alloy.pbc = pbc
    alloy.symbols = "Cu" * len(
        alloy
    )  # whose table is so fine that the kind of spline does not matter
    ours, theirs = EAM(MISHIN, backend=backend), AseEam(potential=str(POTENTIALS / MISHIN))
    assert ours.get_potential_energy(alloy) == pytest.approx(
        theirs.get_potential_energy(alloy), abs=1e-8
    )
    assert_allclose(ours.get_forces(alloy), theirs.get_forces(alloy), atol=1e-6)


def test_forces_and_stress_are_the_energys_slopes(alloy, backend):
    alloy.calc = EAM(CUNI, backend=backend)
    assert_allclose(alloy.get_forces(), calculate_numerical_forces(alloy, 1e-4), atol=1e-5)
    assert_allclose(alloy.get_stress(), calculate_numerical_stress(alloy, 1e-5), atol=1e-7)
    assert_allclose(alloy.get_stresses().sum(axis=0), alloy.get_stress(), atol=1e-12)
    assert alloy.get_potential_energies().sum() == pytest.approx(alloy.get_potential_energy())


@pytest.mark.parametrize("precision", ["double", "mixed"])
def test_results_do_not_depend_on_the_calls_before(alloy, backend, precision):
    kept = EAM(CUNI, backend=backend, precision=precision, check="full")
    random = np.random.default_rng(2)
    changes = [
        lambda: alloy.rattle(0.03, rng=random),
        lambda: alloy.set_cell(alloy.cell @ (np.eye(3) + random.normal(0, 0.004, (3, 3))), True),
        lambda: alloy.set_cell(alloy.cell * 0.97, True),
        lambda: alloy.translate(random.normal(0, 40, 3)),
        lambda: alloy.rotate(40, "x", rotate_cell=True),
        lambda: alloy.set_cell(alloy.cell * 1.04, True),
        lambda: alloy.set_positions(alloy.positions[random.permutation(len(alloy))]),
        alloy.wrap,
    ]
    for change in [*changes * 3, alloy.pop, lambda: alloy.set_pbc([1, 1, 0]), *changes]:
        change()
        fresh = EAM(CUNI, backend="openmp", precision=precision)
        for name in PROPERTIES:
            assert_array_equal(kept.get_property(name, alloy), fresh.get_property(name, alloy))


@pytest.mark.filterwarnings("ignore::comd.SimulationWarning")
def test_a_dimer_from_far_apart_to_nearly_one_place(backend):
    calculator = EAM("Cu_u6.eam", backend=backend)
    distances = [6, 4, 2.2, 1.5, 0.8, 0.3, 0.15, 2.2]
    energies = [
        calculator.get_potential_energy(Atoms("Cu2", [[0, 0, 0], [0, 0, r]])) for r in distances
    ]
    assert energies[0] == 0 > energies[1] > energies[2] == energies[-1]
    assert energies[-2] > energies[-3] > 1000
    with pytest.raises(comd.InputError, match="overlaps"):
        calculator.get_forces(Atoms("Cu2"))
    with pytest.raises(comd.InputError, match="atom 1 is not a finite"):
        calculator.get_forces(Atoms("Cu2", [[0, 0, 0], [np.nan, 0, 0]]))


def test_ases_optimiser_relaxes_a_cell(tmp_path):
    atoms = bulk("Cu", "fcc", a=3.5)
    atoms.calc = EAM(MISHIN)
    BFGS(FrechetCellFilter(atoms), logfile=None, trajectory=tmp_path / "path.traj").run(1e-6)
    assert (4 * atoms.get_volume()) ** (1 / 3) == pytest.approx(3.614925, abs=1e-5)
    assert ase.io.read(tmp_path / "path.traj").get_potential_energy() == pytest.approx(-3.54021833)
    assert copy.deepcopy(atoms).get_stresses().shape == (1, 6)


def test_phonopy_finds_the_frequencies_that_ases_own_calculator_gives():
    phonopy = pytest.importorskip("phonopy")
    cell = bulk("Cu", "fcc", a=3.614925)
    unit = phonopy.structure.atoms.PhonopyAtoms(
        ["Cu"], cell=cell.cell.array, positions=cell.positions
    )
    phonons = phonopy.Phonopy(unit, 4 * np.eye(3, dtype=int), primitive_matrix="P")
    phonons.generate_displacements(distance=0.01)
    [moved] = phonons.supercells_with_displacements
    atoms = Atoms(moved.symbols, moved.positions, cell=moved.cell, pbc=True)
    found = []
    for calculator in (EAM(MISHIN), AseEam(potential=str(POTENTIALS / MISHIN))):
        phonons.forces = [calculator.get_forces(atoms)]
        phonons.produce_force_constants()
        phonons.run_qpoints([[0.5, 0, 0.5]])
        found.append(phonons.qpoints.frequencies[0])
    assert_allclose(*found, atol=1e-4)
    assert_allclose(found[0], [5.2, 5.2, 7.8], atol=0.05)  # THz, at X


def test_a_calculator_is_remade_from_its_trajectory(alloy, tmp_path):
    alloy.calc = EAM(CUNI, precision="mixed", mass={"Cu": 65})
    energy = alloy.get_potential_energy()
    with ase.io.Trajectory(tmp_path / "path.traj", "w") as path:
        path.write(alloy)
    stored = ase.io.read(tmp_path / "path.traj").calc.parameters
    assert EAM(**stored).get_potential_energy(alloy) == energy
    del stored["potential"]  # as release 2.1.0 wrote them
    assert EAM(**stored).get_potential_energy(alloy) == energy

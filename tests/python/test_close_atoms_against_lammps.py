"""Two atoms and clumps, from beyond the cutoff to 0.02 Å apart."""

import itertools
import shutil
import subprocess

import numpy as np
import pytest
from ase import Atoms
from driver import POTENTIALS

import comd
from comd.ase import EAM

pytestmark = pytest.mark.filterwarnings("ignore::comd.SimulationWarning")

STYLES = {"Cu_u6.eam": ("eam", ""), "Cu_mishin1.eam.alloy": ("eam/alloy", "Cu")}
DISTANCES = [*np.arange(5.6, 1, -0.3), *np.arange(1, 0.09, -0.05), 0.05, 0.0201]
# Below these distances a FAIL may take the place of the energy, as the manual says.
CLOSEST = {"double": {2: 0, 13: 0, 55: 0.03}, "mixed": {2: 0.25, 13: 0.35, 55: 0.55}}


def clumps(count):
    """The innermost sites of an fcc lattice."""
    sites = [site for site in itertools.product(range(-2, 3), repeat=3) if sum(site) % 2 == 0]
    sites = np.array(sorted(sites, key=np.linalg.norm)[:count]) / np.sqrt(2)
    return [Atoms(["Cu"] * count, sites * distance) for distance in DISTANCES]


def by_lammps(potential, samples):
    style, element = STYLES[potential]
    lines = []
    for atoms in samples:
        lines += ["clear", "units metal", "boundary f f f", "region all block" + " -30 30" * 3]
        lines += ["create_box 1 all"]
        lines += [f"create_atoms 1 single {x} {y} {z}" for x, y, z in atoms.positions]
        lines += [f"pair_style {style}", f"pair_coeff * * {POTENTIALS / potential} {element}"]
        lines += ["run 0 post no", 'print "found $(pe/atoms:%.17g)"']
    output = subprocess.check_output(["lmp", "-log", "none"], input="\n".join(lines), text=True)
    return [float(line.split()[1]) for line in output.splitlines() if line.startswith("found")]


def or_nan(energy_of, samples):
    for atoms in samples:
        try:
            yield energy_of(atoms)
        except comd.CheckFailed:
            yield np.nan


def by_calculator_and_minimiser(potential, samples, **how):
    calculator = EAM(potential, **how)

    def calculated(atoms):
        return calculator.get_potential_energy(atoms) / len(atoms)

    def minimised(atoms):
        return comd.Simulation(atoms, potential=potential, **how).minimize(0)["potential_energy"][0]

    return np.array([list(or_nan(way, samples)) for way in (calculated, minimised)])


@pytest.mark.skipif(not shutil.which("lmp"), reason="LAMMPS is not installed")
@pytest.mark.parametrize("potential", STYLES)
@pytest.mark.parametrize("count", [2, 13, 55])
def test_the_energy_is_that_of_lammps_or_there_is_none(potential, count):
    samples = clumps(count)
    expected = np.array(by_lammps(potential, samples))
    for precision, within in (("double", 1e-8), ("mixed", 1e-4)):
        for found in by_calculator_and_minimiser(potential, samples, precision=precision):
            right = abs(found - expected) < within * np.maximum(abs(expected), 1)
            excused = np.isnan(found) & (np.array(DISTANCES) < CLOSEST[precision][count])
            assert np.array(DISTANCES)[~(right | excused)].tolist() == []


@pytest.mark.parametrize("backend", ["cuda"], indirect=True)
@pytest.mark.parametrize("precision", CLOSEST)
@pytest.mark.parametrize("count", [2, 13, 55])
def test_a_gpu_gives_the_same_bits_and_fails_alike(backend, precision, count):
    found = [
        by_calculator_and_minimiser("Cu_u6.eam", clumps(count), precision=precision, backend=name)
        for name in (backend, "openmp")
    ]
    np.testing.assert_array_equal(*found)

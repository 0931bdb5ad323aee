"""--minimize. The figures are those of Debian 12's LAMMPS with Mishin's copper."""

import numpy as np
import pytest
from driver import cube, fault_file, mishin_copper
from samples import assert_close, fcc_sites, read_frames, write_xyz

EDGE = 3.615
JOULES_PER_SQUARE_METRE = 16.02176565  # in one eV/Å²


def relaxed(comd, flags, **how):
    """The last row of a minimisation that must converge."""
    run = comd(f"{mishin_copper()} --minimize {flags}", **how)
    assert (run.results["verdict"], run.results["converged"]) == ("PASS", True), run.output
    return run.rows[-1]


def vacancy(comd):
    sites = EDGE * fcc_sites(5)[1:]
    return write_xyz(comd.folder / "vacancy.xyz", ["Cu"] * 499, sites, 5 * EDGE * np.eye(3))


@pytest.mark.parametrize("start", ["-l 3.4", "-l 3.8 -r 0.1 --couple tri", "--precision mixed"])
def test_lattice_constant_and_cohesive_energy(comd, backend, start):
    row = relaxed(comd, f"{cube(3)} --pressure 0 {start}", backend=backend)
    for axis in ("lx", "ly", "lz"):
        assert row[axis] / 3 == pytest.approx(3.614925, rel=2e-6)
    assert row["potential_energy"] == pytest.approx(-3.54021833, rel=1e-6)


def test_vacancy_formation_energy(comd, backend):
    bulk = relaxed(comd, f"{cube(5)} -l {EDGE}")["potential_energy"]
    row = relaxed(comd, vacancy(comd), backend=backend)
    assert 499 * (row["potential_energy"] - bulk) == pytest.approx(1.273076, rel=1e-6)


def test_surface_energy(comd, backend):
    bulk = relaxed(comd, f"{cube(6)} -l {EDGE}")["potential_energy"]
    row = relaxed(comd, f"{cube(6)} -l {EDGE} --periodic xy", backend=backend)
    excess = 864 * (row["potential_energy"] - bulk) / (2 * (6 * EDGE) ** 2)
    assert excess * JOULES_PER_SQUARE_METRE == pytest.approx(1.345326, rel=1e-6)


def test_the_tolerances_are_met(comd):
    flags = f"{fault_file('tilted.data')} --pressure 5 --couple x,y,xy --dump out.xyz"
    row = relaxed(comd, f"{flags} --force-tolerance 1e-7 --stress-tolerance 1e-6")
    [frame] = read_frames(comd.folder / "out.xyz")
    assert np.linalg.norm(frame["forces"], axis=1).max() < 1e-7
    assert_close([row["pxx"], row["pyy"], row["pxy"]], [5, 5, 0], 1e-6)
    assert abs(row["pzz"] - 5) > 0.1


@pytest.mark.parametrize("precision", ["double", "mixed"])
def test_atoms_that_nearly_overlap_are_parted(comd, backend, precision):
    flags = f"{fault_file('close_pair.data')} --precision {precision}"
    assert relaxed(comd, flags, backend=backend)["potential_energy"] < -3.4


def test_not_converging_is_a_warning(comd):
    run = comd(f"{mishin_copper()} {vacancy(comd)} --minimize -N 3")
    assert (run.results["verdict"], run.results["converged"]) == ("WARN", False)
    assert run.rows[-1]["step"] == 3
    assert run.results["reasons"][0].endswith("allow more iterations (-N)")


def test_the_limit_of_comds_interpolation_is_named(comd):
    run = comd(f"-e {cube(3)} -r 0.3 --periodic none --minimize --force-tolerance 1e-12")
    assert run.results["verdict"] == "WARN"
    assert run.results["reasons"][0].endswith("use --convention lammps")

"""Energies, forces and stresses against CoMD 1.1 and LAMMPS. See tests/data/README.md."""

import csv

import pytest
from driver import DATA, cube, lammps_potential, quoted
from samples import assert_close, read_cases, read_frames


@pytest.mark.parametrize(
    "case", read_cases("comd-sizes.csv") + read_cases("comd-cases.csv"), ids=str
)
@pytest.mark.long
def test_rows_match_comd(comd, backend, case):
    run = comd(case.flags, backend=backend, **case.launch)
    rows = {row["step"]: row for row in run.rows}
    for expected in case.rows:
        row = rows[expected["step"]]
        assert row["atoms"] == expected["atoms"]
        for energy in ("total", "potential", "kinetic"):
            assert_close(row[f"{energy}_energy"], expected[energy], 1e-10)
        assert_close(row["temperature"], expected["temperature"], 1e-4)  # printed to 4 decimals
    assert run.hardware["backend"] == backend


@pytest.mark.parametrize("name", ["comd-u6-r0.15", "comd-u6-r0.5", "comd-cu01-r0.5"])
def test_forces_match_comd(comd, backend, name):
    [expected] = read_frames(DATA / f"forces/{name}.xyz")
    comd(f"{expected.keys['args']} --dump out.xyz", backend=backend)
    [frame] = read_frames(comd.folder / "out.xyz")
    assert_close(frame.separations(expected["pos"]), 0, 1e-11)
    assert_close(frame["forces"], expected["forces"], 1e-9)
    assert_close(frame.energy / frame.atoms, expected.energy / expected.atoms, 1e-10)


def test_one_unit_cell(comd, backend):
    results = comd(f"-e {cube(1)}", backend=backend).results
    assert_close(results["final_energy"], -3.46051840455, 1e-10)
    assert results["verdict"] == "PASS"


@pytest.mark.parametrize("potential", ["-e", "-e -t setfl", ""])
@pytest.mark.parametrize("cells", [1, 2, 3, 4])
def test_default_runs_pass_in_the_smallest_boxes(comd, potential, cells):
    results = comd(f"{potential} {cube(cells)}").results
    assert (results["verdict"], results["atoms"]) == ("PASS", 4 * cells**3)


@pytest.mark.parametrize(("cells", "energy"), [(49, -3.460530040624), (100, -3.460530062932)])
def test_large_boxes_on_cuda(comd, cuda, cells, energy):
    results = comd(f"-e {cube(cells)}", backend=cuda, threads=None).results
    assert_close(results["final_energy"], energy, 1e-10)
    assert results["verdict"] == "PASS"


@pytest.mark.parametrize(
    "name", ["cu-u6", "cu-u6-thin", "cu-mishin1", "cuni-alloy", "fe-bcc-fs", "nialh-fs"]
)
def test_forces_and_stress_match_lammps(comd, backend, name):
    path = DATA / f"forces/{name}.xyz"
    [expected] = read_frames(path)
    file = expected.keys["potential"]
    potential = "-e" if file == "Cu_u6.eam" else lammps_potential(file)
    comd(
        f"{potential} --convention lammps --structure {quoted(path)} -N 0 --dump out.xyz",
        backend=backend,
    )
    [frame] = read_frames(comd.folder / "out.xyz")
    assert list(frame["species"]) == list(expected["species"])
    assert_close(frame.energy / frame.atoms, expected.energy / expected.atoms, 1e-9)
    assert_close(frame["forces"], expected["forces"], 1e-7)
    assert_close(frame.matrix("stress"), expected.matrix("stress"), 1e-9)


@pytest.mark.parametrize(
    ("file", "element", "energy"),
    list(csv.reader((DATA / "lammps-energies.csv").read_text().splitlines()[1:])),
)
@pytest.mark.long
def test_packaged_potentials_give_lammps_energies(comd, file, element, energy):
    run = comd(f"{lammps_potential(file)} --convention lammps --lattice fcc -l 3.9 {cube(4)} -N 0")
    assert run.report["options"]["elements"] == [element]
    assert_close(run.rows[0]["potential_energy"], float(energy), 1e-9)


def test_compressed_crystal_shows_lammps_table_ends(comd, backend):
    run = comd(f"-e {cube(4)} -l 2.2 -T 0 -N 0 --convention lammps", backend=backend)
    assert_close(run.results["final_energy"], 25.313136631043, 1e-9)
    assert run.field("Convention") == "lammps"

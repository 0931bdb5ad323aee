"""Alloys from one funcfl file for each element: -p A.eam,B.eam."""

import re

import pytest
from driver import DATA, POTENTIALS, cube, lammps_potential, quoted
from samples import assert_close

ALLOY = f"{cube(4)} --composition Cu=0.5,Ni=0.5"


def mixture(files):
    for name in files.split(","):
        lammps_potential(name)
    return f"-e -d {quoted(POTENTIALS)} -p {files}"


# From LAMMPS 29 Sep 2021, pair style eam: eV/atom and GPa. The grids and the cutoffs differ, and
# with aluminium the densities pass the tables' ends.
@pytest.mark.parametrize(
    ("files", "energy", "pressure"),
    [
        ("Cu_u3.eam,Ni_u3.eam", -3.989893990419, -5.387826849),
        ("Cu_smf7.eam,Au_u3.eam", -3.447906549644, 51.129377074),
        ("Pt_u3.eam,Ag_u3.eam", -3.181567096343, 114.764430597),
        ("Al_jnp.eam,Ni_smf7.eam", -14.064514129240, -326.088382276),
        ("Cu_u6.eam,Al_jnp.eam", -11.186492904725, -166.102913828),
    ],
)
def test_types_take_the_files_in_order_and_match_lammps(comd, files, energy, pressure):
    text = (DATA / "faults/two_funcfl.data").read_text()
    (comd.folder / "atoms").write_text(re.sub(r"\S+ # (Cu|Ni)", "1", text))
    [row] = comd(f"{mixture(files)} --convention lammps --structure atoms -T 0 -N 0").rows
    assert_close(row["potential_energy"], energy, 1e-9)
    assert row["pressure_gpa"] == pytest.approx(pressure, rel=1e-6)


@pytest.mark.parametrize("files", ["Cu_u3.eam,Ni_u3.eam", "Ni_u3.eam,Cu_u3.eam"])
def test_named_types_find_their_files(comd, files):
    structure = quoted(DATA / "faults/two_funcfl.data")
    run = comd(f"{mixture(files)} --convention lammps --structure {structure} -N 0", ranks=2)
    assert_close(run.rows[0]["potential_energy"], -3.9898939904, 1e-9)
    assert run.results["verdict"] == "PASS"


@pytest.mark.parametrize("convention", ["comd", "lammps"])
def test_the_element_whose_grid_is_taken_is_unchanged(comd, convention):
    flags = f"{cube(4)} -N 20 --convention {convention}"
    alone = comd(f"{mixture('Cu_u3.eam')} {flags}")
    mixed = comd(f"{mixture('Cu_u3.eam,Ni_u3.eam')} {flags}")
    assert_close(mixed.column("potential_energy"), alone.column("potential_energy"), 1e-11)


@pytest.mark.parametrize("convention", ["comd", "lammps"])
def test_a_random_alloy_runs_and_restarts(comd, backend, convention):
    flags = f"{mixture('Cu_u3.eam,Ni_u3.eam')} {ALLOY} --convention {convention}"
    whole = comd(f"{flags} -N 20")
    assert whole.results["verdict"] == "PASS"
    comd(f"{flags} -N 10 --checkpoint half", backend=backend)
    assert comd("--restart half -N 10", backend=backend).checksum == whole.checksum


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ("Cu_u3.eam,Cu_u6.eam", "are both of Cu"),
        ("Ni_u3.eam,Cu_mishin1.eam.alloy", "Cu_mishin1.eam.alloy is not a funcfl file"),
        ("Ni_u3.eam,", "a file's name is missing"),
    ],
)
def test_what_cannot_be_mixed_is_refused(comd, files, cause):
    assert cause in comd.refusal(mixture(files))

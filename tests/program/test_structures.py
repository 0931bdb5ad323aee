"""--structure and --replicate."""

import math
import re

import numpy as np
import pytest
from driver import cube, lammps_potential
from samples import AMU, BOLTZMANN, assert_close, read_frames

EDGE = 3.615
SITES = EDGE * np.array([[0, 0, 0], [0, 0.5, 0.5], [0.5, 0, 0.5], [0.5, 0.5, 0]])
VELOCITIES = np.array([[1, 2, 3], [-1, 0, 1], [4, -2, 0], [0, 5, -6]]) / 1000  # Å/fs
CUBE = f'Lattice="{EDGE} 0 0 0 {EDGE} 0 0 0 {EDGE}"'
COHESION = -3.538079224686  # of the built-in funcfl table, from CoMD 1.1


def words(numbers):
    return " ".join(str(float(number)) for number in numbers)


def xyz(elements=("Cu",) * 4, sites=SITES, keys=CUBE):
    atoms = [f"{name} {words(site)}\n" for name, site in zip(elements, sites, strict=True)]
    return f"{len(atoms)}\n{keys}\n" + "".join(atoms)


def xyz_with_momenta():
    momenta = VELOCITIES * 63.55 * math.sqrt(AMU)
    keys = f"{CUBE} Properties=species:S:1:pos:R:3:momenta:R:3"
    return xyz(sites=np.hstack([SITES, momenta]), keys=keys)


def lammps_data(types=(1, 1, 1, 1)):
    """With ids out of order and a box that does not start at 0."""
    order = [2, 0, 3, 1]
    lines = ["title", "", "4 atoms", f"{max(types)} atom types", ""]
    lines += [f"-1 {EDGE - 1} {axis}lo {axis}hi" for axis in "xyz"]
    lines += ["", "Atoms # atomic", ""]
    lines += [f"{k + 1} {types[k]} {words(SITES[k] - 1)}" for k in order]
    lines += ["", "Velocities", ""]
    lines += [f"{k + 1} {words(1000 * VELOCITIES[k])}" for k in order]
    return "\n".join(lines) + "\n"


def save(comd, content):
    (comd.folder / "atoms").write_text(content)
    return "--structure atoms"


@pytest.mark.parametrize("content", [xyz_with_momenta(), lammps_data()], ids=["xyz", "data"])
def test_positions_and_velocities_are_kept(comd, content):
    run = comd(f"-e {save(comd, content)} -N 0 --dump out.xyz")
    [frame] = read_frames(comd.folder / "out.xyz")
    assert_close(frame.separations(SITES), 0, 1e-11)
    assert_close(frame.velocities(), VELOCITIES, 1e-15)
    kinetic = 63.55 * AMU * (VELOCITIES**2).sum() / 2 / 4
    assert run.rows[0]["temperature"] == pytest.approx(kinetic / (1.5 * BOLTZMANN), rel=1e-9)
    assert_close(run.rows[0]["potential_energy"], COHESION, 1e-10)


@pytest.mark.parametrize(
    ("content", "flag", "kelvin"),
    [(xyz(), "", 600), (lammps_data(), "-T 600", 600), (xyz_with_momenta(), "-T 0", 0)],
    ids=["none-in-file", "typed", "typed-zero"],
)
def test_velocities_are_drawn_if_missing_or_asked_for(comd, content, flag, kelvin):
    run = comd(f"-e {save(comd, content)} {flag} -N 0")
    assert_close(run.rows[0]["temperature"], kelvin, 1e-7)


def test_replicas_move_as_the_original_does(comd, backend):
    flags = f"-e {save(comd, lammps_data())}"
    original = comd(flags)
    run = comd(f"{flags} --replicate 2,3,4", backend=backend)
    assert run.results["atoms"] == 96
    assert_close(run.report["options"]["box"], EDGE * np.array([2, 3, 4]), 1e-11)
    for column in ("potential_energy", "kinetic_energy", "pressure_gpa"):
        assert_close(run.column(column), original.column(column), 1e-9)


def test_a_structure_gives_one_checksum(comd, backend):
    comd(f"-e {cube(3)} -T 6000 -D 2 --dump melt.xyz")
    flags = "-e --structure melt.xyz --replicate 2,1,2 --vacuum 15 -D 2"
    run = comd(f"{flags} -k 3", backend=backend, ranks=3)
    assert run.results["migrations"] > 0
    assert run.rows == comd(flags).rows


@pytest.mark.parametrize("order", [["Ni", "Al"], ["Al", "Ni"]])
def test_unnamed_types_follow_the_order_of_elements(comd, order):
    flags = f"{lammps_potential('NiAlH_jea.eam.fs')} -N 0"
    structure = save(comd, lammps_data(types=(2, 1, 1, 1)))
    by_type = comd(f"{flags} {structure} --elements {','.join(order)} --dump out.xyz")
    [frame] = read_frames(comd.folder / "out.xyz")
    elements = [order[1], order[0], order[0], order[0]]
    assert list(frame["species"]) == elements
    by_name = comd(f"{flags} {save(comd, xyz(elements))}")
    assert_close(by_type.rows[0]["potential_energy"], by_name.rows[0]["potential_energy"], 1e-10)


REFUSED = {
    "overlap": (
        xyz(sites=[*SITES[:3], SITES[1] + 0.01]),
        "line 6: atom 4 overlaps atom 2 on line 4",
    ),
    "overlap across a face": (xyz(sites=[*SITES[:3], [EDGE, 0, 0]]), "line 6: .* line 3"),
    "unknown element": (xyz(["Cu", "Cu", "Au", "Cu"]), "line 5: the element Au"),
    "unnamed second type": (lammps_data(types=(1, 1, 2, 1)), "line 12: .*--elements"),
    "overlap by id": (
        lammps_data().replace(words(SITES[1] - 1), words(SITES[2] - 1)),
        "line 15: atom 2 overlaps atom 3 on line 12",
    ),
    "short": ("".join(xyz().splitlines(keepends=True)[:-1]), "line [56]: "),
    "flat": (xyz(keys='Lattice="4 0 0 8 0 0 0 0 4"'), "line 2: "),
}


@pytest.mark.parametrize("ranks", [None, 3])
@pytest.mark.parametrize("flaw", REFUSED)
def test_a_bad_structure_is_refused_with_the_line(comd, flaw, ranks):
    content, cause = REFUSED[flaw]
    assert re.match(f"atoms, {cause}", comd.refusal(f"-e {save(comd, content)}", ranks=ranks))


@pytest.mark.parametrize(("ranks", "threads"), [(None, 1), (None, 3), (2, 1), (3, 2)])
def test_the_first_overlap_is_named_as_the_file_names_it(comd, ranks, threads):
    sites = [[x, 1, z] for x in (19, 13, 7, 1) for z in (1.2, 1.1, 1)]
    keys = 'Lattice="20 0 0 0 4 0 0 0 4" Properties=species:S:1:pos:R:3:id:I:1'
    atoms = [f"Cu {words(site)} {100 - k}\n" for k, site in enumerate(sites)]
    structure = save(comd, f"12\n{keys}\n" + "".join(atoms))
    assert comd.refusal(f"-e {structure}", ranks=ranks, threads=threads) == (
        "atoms, line 4: atom 99 overlaps atom 100 on line 3: they are 0.1 Angstroms apart; "
        "--minimize would part them"
    )


@pytest.mark.filterwarnings("ignore:write_xyz")
@pytest.mark.parametrize("kind", ["extxyz", "lammps-data"])
def test_files_written_by_ase(comd, ase_io, kind):
    before = comd(f"-e {cube(3)} -N 20 --dump out.xyz").rows[-1]
    settings = {"velocities": True} if kind == "lammps-data" else {}
    ase_io.write(comd.folder / "atoms", ase_io.read(comd.folder / "out.xyz"), kind, **settings)
    after = comd("-e --structure atoms -N 0").rows[0]
    assert_close(after["potential_energy"], before["potential_energy"], 1e-7)  # ASE's 8 decimals
    assert_close(after["kinetic_energy"], before["kinetic_energy"], 1e-7)

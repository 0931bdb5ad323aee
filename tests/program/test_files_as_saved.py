"""Structure files as other programs and people write them, and those that are far too large."""

import gzip
import re

import numpy as np
import pytest
import yaml
from driver import DATA, cube, fault_file, lammps_potential, mishin_copper, quoted
from samples import ModelMetal, assert_close, read_frames

CUNI = f"{lammps_potential('CuNi.eam.alloy')} --convention lammps -T 0 -N 0"
CONTCAR = (DATA / "faults/CONTCAR").read_text()
IMAGES = (DATA / "faults/images.data").read_text()
UNWRAPPED = np.loadtxt(DATA / "faults/images.lammpstrj", skiprows=9)[:, 1:]  # by LAMMPS
ATOMS = np.loadtxt(IMAGES.split("Atoms # atomic")[1].split("Velocities")[0].splitlines())
XYZ = '2\nLattice="4 0 0 0 4 0 0 0 4" pbc="T T F"\nCu 0 0 0\nNi 2 2 0\n'


def structure(comd, text):
    (comd.folder / "sample").write_text(text)
    return "--structure sample"


def dump(columns, rows):
    box = "0 7.699999999999818\n" * 3
    head = (
        f"ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n{len(rows)}\nITEM: BOX BOUNDS pp pp pp\n{box}"
    )
    return f"{head}ITEM: ATOMS {columns}\n" + "".join(" ".join(map(str, r)) + "\n" for r in rows)


WITH_IMAGES = {
    "data": IMAGES,
    "flags": dump("type x y z ix iy iz", [[1, *a[2:5], *a[5:].astype(int)] for a in ATOMS]),
    "both": dump(
        "type x y z xu yu zu", [[1, *a[2:5], *u] for a, u in zip(ATOMS, UNWRAPPED, strict=True)]
    ),
}


@pytest.mark.parametrize(("kind", "ranks"), [("data", None), ("flags", 2), ("both", None)])
def test_image_flags_count(comd, backend, kind, ranks):
    flags = f"{mishin_copper()} {structure(comd, WITH_IMAGES[kind])} -N 0"
    comd(f"{flags} --dump u.xyz --dump-columns unwrapped", backend=backend, ranks=ranks)
    assert_close(read_frames(comd.folder / "u.xyz")[0]["pos"], UNWRAPPED, 1e-7)


def test_a_poscar_whose_elements_take_two_lines(comd):
    energy = comd(f"{CUNI} {fault_file('CONTCAR')}").rows[0]["potential_energy"]
    assert_close(energy, -3.8671232869, 1e-10)  # LAMMPS


def after_numbers(text, words):
    return re.sub(r"(?m)^([-\d. ]*\d)$", rf"\1{words}", text)


@pytest.mark.parametrize(
    ("clean", "saved"),
    [
        (CONTCAR, after_numbers(CONTCAR, " some words")),
        (CONTCAR, after_numbers(CONTCAR, "!a note")),
        (CONTCAR, after_numbers(CONTCAR, "#a note")),
        (IMAGES, IMAGES.replace("63.55 # Cu", "63.55#Cu")),
        (IMAGES, IMAGES.replace("Atoms # atomic", "Atoms#atomic").replace(" -1\n", " -1#x\n")),
        (XYZ, XYZ.replace('"', "'")),
        (XYZ, XYZ.replace("Lattice", "note=it's Lattice")),
    ],
    ids=["words", "bang", "hash", "mass", "atoms", "quotes", "apostrophe"],
)
def test_comments_and_quotes_change_nothing(comd, clean, saved):
    assert clean != saved
    runs = [comd(f"{CUNI} {structure(comd, text)}") for text in (clean, saved)]
    assert runs[0].rows == runs[1].rows
    assert runs[0].results["reasons"] == runs[1].results["reasons"]


@pytest.mark.parametrize(
    ("columns", "names"),
    [("type element", ["1 C", "2 C"]), ("type", ["host", "guest"]), ("element", ["A", "B"])],
)
def test_elements_overrides_the_names_in_a_dump(comd, columns, names):
    def flags(columns, names):
        rows = [[names[k % 3 == 1], *atom[2:5]] for k, atom in enumerate(ATOMS)]
        return f"{CUNI} {structure(comd, dump(f'{columns} x y z', rows))}"

    assert "--elements can name the types" in comd.refusal(flags(columns, names))
    named = comd(f"{flags(columns, names)} --elements Cu,Ni")
    assert named.rows == comd(f"{flags('type', '12')} --elements Cu,Ni").rows


def inflating(comd, head, filler):
    """To 4 GiB. A gzip file may be many members in a row."""
    piece = gzip.compress(filler * ((1 << 22) // len(filler)))
    (comd.folder / "bomb.gz").write_bytes(gzip.compress(head) + piece * 1024)
    return "bomb.gz"


MEASURED = [
    "python3",
    "-c",
    "import resource as r, subprocess as s, sys; status = s.call(sys.argv[1:]);"
    "print('peak', r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss); sys.exit(status)",
]


@pytest.mark.parametrize(
    ("flag", "head", "filler", "reason"),
    [
        ("--structure", b"2\n", b"x", "a line of over 8 MiB"),
        ("--structure", b"900000000000\n\n", b"Cu 0 0 0\n", "900000000000 atoms"),
        ("--structure", b"t\n900000000000 atoms\n", b"1 1 0 0 0\n", "900000000000 atoms"),
        ("--structure", b"2\n\n", b"Cu 0 0 0\n", "bomb.gz"),
        ("-d . -p", b"", b"1", "a line of over 8 MiB"),
        ("-d . -p", b"", b"1 2 3 4\n", "over 1 GiB"),
    ],
    ids=["line", "xyz count", "data count", "more lines", "potential line", "potential size"],
)
def test_a_gzipped_file_past_a_limit_is_refused_in_little_memory(comd, flag, head, filler, reason):
    run = comd.attempt(f"-e {flag} {inflating(comd, head, filler)}", prefix=MEASURED)
    assert (run.status, reason in run.stderr) == (2, True), run.output
    assert int(re.search(r"peak (\d+)", run.stdout)[1]) < 400_000  # KiB


@pytest.mark.parametrize(
    "name", ["a\x7fb", "a\u2028 b\u2029", "a\x85\U0001f9f2", 'q"\\: #\n', "é\udce9"]
)
def test_reports_stay_valid_whatever_a_file_is_called(comd, name):
    (comd.folder / name).write_text(XYZ.replace("Ni", "Cu"))
    quiet = ["sh", "-c", '"$@" > /dev/null', "sh"]
    run = comd(f"-e --structure {quoted(name)} -N 0", prefix=quiet)
    [path] = comd.folder.glob("*.yaml")
    assert yaml.safe_load(path.read_text(encoding="utf-8")) == run.report


def test_columns_stay_distinct_whatever_the_elements_are_called(comd):
    lines = ModelMetal(points=200).setfl()
    own, pair = lines[5:-200], lines[-200:]
    names = ["A+", "A-", "A__2", "Aé"]
    text = [*lines[:3], f"4 {' '.join(names)}", lines[4], *own * 4, *pair * 10]
    (comd.folder / "odd.eam.alloy").write_text("\n".join(text) + "\n", encoding="utf-8")
    shares = ",".join(f"{name}=0.25" for name in names)
    run = comd(f"-e -d . -p odd.eam.alloy {cube(3)} --composition {shares} --msd --thermo rows.csv")
    header = (comd.folder / "rows.csv").read_text().splitlines()[0].split(",")
    assert header[-4:] == ["msd_A_", "msd_A__3", "msd_A__2", "msd_A__"]
    assert len({run.rows[-1][name] for name in header[-4:]}) == 4

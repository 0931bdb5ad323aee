"""Potential files in the forms in which they are published."""

import re

import pytest
from driver import POTENTIALS, ROOT, cube, lammps_potential, quoted
from samples import ModelMetal, assert_close

METAL = ModelMetal(points=1000)
# Where the parts of its file start, counting lines from 0.
ELEMENT, EMBEDDING, DENSITY, PAIR, END = 5, 6, 1007, 2007, 3007
RUN = f"{cube(3)} -N 10"


def text(changes=None, line_end="\n"):
    lines = [(changes or {}).get(number, line) for number, line in enumerate(METAL.setfl())]
    return (line_end.join(lines) + line_end).encode("latin-1")


def with_surplus_values():
    lines = METAL.setfl()
    return text({end - 1: lines[end - 1] + " 7.0" for end in (DENSITY, PAIR, END)})


SAME_POTENTIAL = {
    "lower-case lattice": text({ELEMENT: "29 63.55 3.615 fcc"}),
    "wrong atomic number": text({ELEMENT: "21 63.55 3.615 FCC"}),
    "CR LF": text(line_end="\r\n"),
    "CR CR LF": text(line_end="\r\r\n"),
    "byte-order mark": b"\xef\xbb\xbf" + text(),
    "Latin-1 comment": text({1: "lengths in Ångström"}),
    "a comment like a MEAM entry": text({0: "Cu fcc 12 29 63.55"}),
    "blank comments": text({0: "", 1: "", 2: ""}),
    "Fortran exponents": re.sub(rb"e([+-]\d)", rb"D\1", text()),
    "point in an exponent": text({EMBEDDING: "0.0E+0.0"}),
    "INF and NAN at r = 0": text({DENSITY: "INF", PAIR: "NAN"}),
    "huge at small r": text({DENSITY + 1: "1e12", PAIR + 1: "1e15"}),
    "largest double at small r": text({DENSITY: "1.8e308", DENSITY + 1: "1.7976931348623157e308"}),
    "surplus values": with_surplus_values(),
}

BROKEN = {
    "empty": (b"", "empty"),
    "too few values": (b"\n".join(text().splitlines()[:2500]) + b"\n", "line 250[01]"),
    "a word for a value": (text({1500: "oops"}), "line 1501.*oops"),
    "NAN inside a table": (text({1900: "NAN"}), "line 1901"),
    "negative mass": (text({ELEMENT: "29 -1 3.615 FCC"}), "line 6.*mass"),
    "not text": (bytes(range(256)) * 20, "text"),
    "adp, cut short": (text() + b"0.5\n" * 1500, r"ADP's w\(r\)"),
    "eam/he": (text({4: METAL.setfl()[4] + " 60.0"}), "eam/he"),
}


def save(comd, content):
    """Under a name that suggests another format."""
    (comd.folder / "metal.eam").write_bytes(content)
    return "-e -d . -p metal.eam"


@pytest.mark.parametrize("form", SAME_POTENTIAL)
def test_the_form_of_a_file_changes_nothing(comd, form):
    assert SAME_POTENTIAL[form] != text()
    run = comd(f"{save(comd, SAME_POTENTIAL[form])} {RUN}")
    assert run.report["options"]["elements"] == ["Cu"]
    assert run.rows == comd(f"{METAL.write(comd.folder)} {RUN}").rows


@pytest.mark.parametrize("metal", [ModelMetal(), ModelMetal(dip=0.1), ModelMetal(offset=0.7)])
def test_negative_densities_and_an_offset_in_f_are_kept(comd, metal):
    run = comd(f"{metal.write(comd.folder)} {RUN}")
    assert_close(run.rows[0]["potential_energy"], metal.fcc_energy(), 1e-6)
    assert run.results["verdict"] == "PASS"


@pytest.mark.parametrize(
    ("line", "flags"),
    [
        ("29 63.55 0 fcc", "-l 3.615"),
        ("29 63.55 3.615", "--lattice fcc"),
        ("29 63.55 3.615 ???", "--lattice fcc"),
        ("29 63.55 0 dummy", "--lattice fcc -l 3.615"),
    ],
)
def test_an_unusable_lattice_is_asked_for(comd, line, flags):
    potential = save(comd, text({ELEMENT: line}))
    asked_for = re.findall(r" (--?\w+)", comd.refusal(f"{potential} {RUN}"))
    assert asked_for == flags.split()[::2]
    run = comd(f"{potential} {RUN} {flags}")
    assert run.rows == comd(f"{METAL.write(comd.folder)} {RUN}").rows


@pytest.mark.parametrize("flaw", BROKEN)
def test_a_broken_file_is_refused(comd, flaw):
    content, cause = BROKEN[flaw]
    assert re.search(f"metal.eam.*{cause}", comd.refusal(f"{save(comd, content)} {RUN}"))


@pytest.mark.long
def test_tables_past_the_limit_are_refused(comd):
    elements, points = [f"E{number}" for number in range(16)], 118_000  # 16² of them pass 3e7
    table = "0 " * points
    lines = ["", "", "", f"16 {' '.join(elements)}", f"5 1.0 {points} {5 / points} 5.0"]
    lines += ["29 63.55 3.615 FCC", "0 0 0 0 0", table] * 16 + [table] * (16 * 17 // 2)
    potential = save(comd, "\n".join([*lines, ""]).encode())
    shares = ",".join(f"{element}=0.0625" for element in elements)
    assert "the limit is 3e+07" in comd.refusal(f"{potential} {RUN} --composition {shares}")


@pytest.mark.parametrize(
    ("built_in", "file", "misleading_type"),
    [("", "Cu_u6.eam", "setfl"), ("-t setfl", "Cu01.eam.alloy", "funcfl")],
)
def test_content_decides_the_format(comd, built_in, file, misleading_type):
    run = comd(f"-e -t {misleading_type} -p {quoted(ROOT / 'pots' / file)} {RUN}")
    assert run.rows == comd(f"-e {built_in} {RUN}").rows


def test_a_pots_folder_comes_before_the_built_in_tables(comd):
    (comd.folder / "pots").mkdir()
    (comd.folder / "pots/Cu_u6.eam").write_bytes(text())
    assert_close(comd(f"-e {RUN}").rows[0]["potential_energy"], METAL.fcc_energy(), 1e-6)


@pytest.mark.parametrize("path", ["./metal.eam", "metal.eam", "own/metal.eam", "own/a,b.eam"])
def test_a_path_may_start_from_the_current_folder(comd, path):
    (comd.folder / "own").mkdir()
    (comd.folder / path).write_bytes(text())
    run = comd(f"-e -p {path} {RUN}", ranks=2)
    assert_close(run.rows[0]["potential_energy"], METAL.fcc_energy(), 1e-6)
    assert run.results["verdict"] == "PASS"


def test_the_folder_of_potentials_comes_first_and_says_so(comd):
    (comd.folder / "pots").mkdir()
    (comd.folder / "pots/metal.eam").write_bytes(text())
    (comd.folder / "metal.eam").write_bytes(text({EMBEDDING: "1.0"}))
    run = comd(f"-e -p ./metal.eam {RUN}")
    assert run.results["verdict"] == "WARN"
    assert "the potential is pots/./metal.eam, which differs from ./metal.eam" in run.output
    assert "elsewhere/metal.eam" in comd.refusal(f"-e -d elsewhere -p metal.eam {RUN}")


SUFFIXES = (".eam", ".eam.alloy", ".eam.fs")
PACKAGED = sorted(path.name for path in POTENTIALS.glob("*") if path.name.endswith(SUFFIXES))


@pytest.mark.long
@pytest.mark.parametrize("name", PACKAGED or ["Cu_u3.eam"])
def test_every_eam_file_of_lammps_data_runs(comd, name):
    assert comd(f"{lammps_potential(name)} {RUN}").results["verdict"] == "PASS"


def test_a_related_format_is_refused_by_name(comd):
    assert "the eam/he format" in comd.refusal(lammps_potential("PdHHe.eam.he"))

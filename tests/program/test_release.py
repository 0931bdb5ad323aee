"""What release 2.0.0 gave, and every later release must. tests/data/README.md has the origins."""

import csv
import json
import re
import shlex

import pytest
from driver import DATA, POTENTIALS, lammps_potential, quoted

RELEASE = DATA / "release-2.0.0"
SAMPLE_RUN = "-e -x 2 -y 2 -z 2 -r 0.1 -D 0.7 -N 20 --thermo out.csv --dump out.xyz --dump-every 10"

with (RELEASE / "checksums.csv").open() as file:
    CHECKSUMS = {row["checksum"]: row["arguments"] for row in csv.DictReader(file)}


@pytest.mark.parametrize("checksum", CHECKSUMS)
def test_checksum(comd, backend, checksum):
    flags = CHECKSUMS[checksum]
    if potential := re.search(r"-p (\S+)", flags):
        lammps_potential(potential[1])
    run = comd(flags.replace("$LAMMPS_POTENTIALS", quoted(POTENTIALS)), backend=backend)
    assert (run.checksum, run.results["verdict"]) == (checksum, "PASS")


@pytest.mark.parametrize(
    ("name", "saved", "continued"),
    [
        ("plain", "6c7870f97bb93022", "472eb76f8d875bfe"),
        ("mixed", "826c7aa0f04e5723", "5d6e688800d6873d"),
        ("alloy", "6d976143774cbd3e", "c9537515f178ab0c"),
        ("thermostat", "968daf9362251867", "06624bc895eabd59"),
    ],
)
def test_a_version_1_checkpoint_continues_as_it_always_has(comd, backend, name, saved, continued):
    potential = lammps_potential("CuNi.eam.alloy") if name == "alloy" else ""
    restart = f"--restart {quoted(RELEASE / name)}.checkpoint {potential}"
    run = comd(f"{restart} -N 63", backend=backend)
    assert (run.rows[0]["step"], run.rows[0]["checksum"]) == (37, saved)
    assert (run.rows[-1]["step"], run.checksum) == (100, continued)

    comd(f"{restart} -N 20 --checkpoint newer", backend=backend)
    assert comd("--restart newer -N 43").rows[-1] == run.rows[-1]


def kinds_of(value, path=""):
    """Every key, with the type of what it holds."""
    if isinstance(value, dict):
        return set().union(*(kinds_of(item, f"{path}.{key}") for key, item in value.items()))
    if isinstance(value, list) and value:
        return kinds_of(value[0], f"{path}[]")
    return {(path, type(value).__name__)}


def test_the_report_keeps_its_keys_and_rows(comd):
    released = json.loads((RELEASE / "report.json").read_text())
    report = comd(SAMPLE_RUN).report
    assert kinds_of(released) - kinds_of(report) == set()
    assert released["options"].items() <= report["options"].items()
    for old, new in zip(released["rows"], report["rows"], strict=True):
        assert old.items() <= new.items()


def test_the_thermo_file_and_the_dump_keep_their_lines(comd, backend):
    comd(SAMPLE_RUN, backend=backend)
    assert (comd.folder / "out.csv").read_text() == (RELEASE / "thermo.csv").read_text()
    assert (comd.folder / "out.xyz").read_text() == (RELEASE / "dump.xyz").read_text()


def test_the_output_keeps_its_lines_in_their_order(comd):
    def outline(text):
        """Without figures, dates, or the names of the host and its processor."""
        varying = r"^\w{3} \w{3} .*? \d{4}:|\(.*\)|(?<= on ).*|(?<=Device).*|[kMGT]B|[\d. ]"
        return [re.sub(varying, "", line) for line in text.splitlines()]

    printed = iter(outline(comd(SAMPLE_RUN).stdout))
    released = outline((RELEASE / "stdout.txt").read_text())
    assert [line for line in released if line not in printed] == []


@pytest.mark.parametrize(
    ("short", "whole"),
    [("--pre mixed", "--precision mixed"), ("--str out.xyz", "--structure out.xyz")],
)
def test_abbreviations_keep_their_meaning(comd, short, whole):
    """The unit tests try them all."""
    comd(SAMPLE_RUN)
    size = "" if "out.xyz" in shlex.split(short) else "-x 2 -y 2 -z 2"
    assert comd(f"-e {size} {short} -N 5").checksum == comd(f"-e {size} {whole} -N 5").checksum

"""What each release gave, and every later one must. tests/data/README.md has the origins."""

import csv
import json
import re
import shlex

import pytest
from driver import DATA, POTENTIALS, lammps_potential, quoted

FIRST, SECOND = DATA / "release-2.0.0", DATA / "release-2.1.0"
SAMPLE_RUN = "-e -x 2 -y 2 -z 2 -r 0.1 -D 0.7 -N 20 --thermo out.csv --dump out.xyz --dump-every 10"
SAMPLE_RUNS = {
    FIRST: SAMPLE_RUN,
    SECOND: "-e --convention lammps -x 2 -y 2 -z 2 -r 0.1 -N 20 --thermostat langevin "
    "--final-temp 700 --pressure 1 --pressure-damping 20 --strain-rate z=0.01 --periodic yz "
    "--freeze x<2 --msd --max-move 0.02 --seed 4 --thermo out.csv --dump out.xyz "
    "--dump-columns ids,unwrapped,velocities,forces,energies,stresses",
}
each_release = pytest.mark.parametrize("release", SAMPLE_RUNS, ids=lambda folder: folder.name)


def table(path):
    with path.open() as file:
        return list(csv.DictReader(file))


CHECKSUMS = {
    row["checksum"]: row["arguments"]
    for release in SAMPLE_RUNS
    for row in table(release / "checksums.csv")
}


@pytest.mark.parametrize("checksum", CHECKSUMS)
def test_checksum(comd, backend, checksum):
    flags = CHECKSUMS[checksum]
    if potential := re.search(r"-p ([^\s,]+)", flags):
        lammps_potential(potential[1])
    flags = flags.replace("$LAMMPS_POTENTIALS", quoted(POTENTIALS)).replace("$DATA", quoted(DATA))
    run = comd(flags, backend=backend)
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
    restart = f"--restart {quoted(FIRST / name)}.checkpoint {potential}"
    run = comd(f"{restart} -N 63", backend=backend)
    assert (run.rows[0]["step"], run.rows[0]["checksum"]) == (37, saved)
    assert (run.rows[-1]["step"], run.checksum) == (100, continued)

    comd(f"{restart} -N 20 --checkpoint newer", backend=backend)
    assert comd("--restart newer -N 43").rows[-1] == run.rows[-1]


@pytest.mark.parametrize("job", table(SECOND / "checkpoints.csv"), ids=lambda job: job["name"])
def test_a_version_2_checkpoint_continues_as_it_always_has(comd, backend, job):
    restart = f"--restart {quoted(SECOND / job['name'])}.checkpoint"
    run = comd(f"{restart} -N 63", backend=backend)
    assert (run.rows[0]["step"], run.rows[0]["checksum"]) == (int(job["step"]), job["saved"])
    assert run.checksum == job["continued"]

    comd(f"{restart} -N 20 --checkpoint newer", backend=backend)
    assert comd("--restart newer -N 43").rows[-1] == run.rows[-1]


def kinds_of(value, path=""):
    """Every key, with the type of what it holds."""
    if isinstance(value, dict):
        return set().union(*(kinds_of(item, f"{path}.{key}") for key, item in value.items()))
    if isinstance(value, list) and value:
        return kinds_of(value[0], f"{path}[]")
    return {(path, type(value).__name__)}


@each_release
def test_the_report_keeps_its_keys_and_rows(comd, release):
    released = json.loads((release / "report.json").read_text())
    report = comd(SAMPLE_RUNS[release]).report
    # Which of these are null depends on the build.
    assert released.pop("build", {}).keys() <= report["build"].keys()
    assert kinds_of(released) - kinds_of(report) == set()
    assert released["options"].items() <= report["options"].items()
    for old, new in zip(released["rows"], report["rows"], strict=True):
        assert old.items() <= new.items()


@each_release
def test_the_thermo_file_and_the_dump_keep_their_lines(comd, backend, release):
    comd(SAMPLE_RUNS[release], backend=backend)
    assert (comd.folder / "out.csv").read_text() == (release / "thermo.csv").read_text()
    assert (comd.folder / "out.xyz").read_text() == (release / "dump.xyz").read_text()


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        ("dump.data", "--dump-format lammps-data --dump-columns unwrapped,velocities"),
        ("dump.lammpstrj", "--dump-columns velocities,forces,energies,stresses"),
    ],
)
def test_lammpss_formats_keep_their_lines(comd, backend, name, flags):
    comd(f"{SAMPLE_RUNS[SECOND]} --dump {name} {flags}", backend=backend)
    assert (comd.folder / name).read_text() == (SECOND / name).read_text()


@each_release
def test_the_output_keeps_its_lines_in_their_order(comd, release):
    def outline(text):
        """Without figures, dates, or the names of the host and its processor."""
        varying = r"^\w{3} \w{3} .*? \d{4}:|\(.*\)|(?<= on ).*|(?<=Device).*|[kMGT]B|[\d. ]"
        return [re.sub(varying, "", line) for line in text.splitlines()]

    printed = iter(outline(comd(SAMPLE_RUNS[release]).stdout))
    released = outline((release / "stdout.txt").read_text())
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

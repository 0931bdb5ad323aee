"""Output files: paths, what they may not replace, failed writes, and restarts after a kill."""

import os
import re
import shutil

import pytest
from driver import POTENTIALS, cube, lammps_potential, quoted, table_rows
from samples import ModelMetal, assert_close

SMALL = f"-e {cube(4)}"
# A time step that is no binary fraction shows whether a restart rounds its times alike.
TINY = f"-e {cube(2)} -T 3000 -D 0.7 --thermostat langevin"
OUTPUTS = "-n 4 --thermo rows.csv --dump frames.xyz --dump-every 6"
NAMES = ("rows.csv", "frames.xyz")


def contents(comd):
    return [(comd.folder / name).read_bytes() for name in NAMES]


@pytest.mark.parametrize(
    ("ending", "ranks"), [(b"", None), (b"3", 2), (b"\0" * 300, None), (b"\0\0\n", None)]
)
@pytest.mark.parametrize(
    "lost", [45, *(pytest.param(lost, marks=pytest.mark.long) for lost in (0, 1, 1000))]
)
def test_a_restart_mends_files_that_ran_ahead_and_were_torn(comd, ending, ranks, lost):
    comd(f"{TINY} -N 72 {OUTPUTS}")
    unbroken = contents(comd)
    comd(f"{TINY} -N 13 --checkpoint state")
    torn = [text[: len(text) - min(lost, len(text) // 2)] + ending for text in unbroken]
    for name, text in zip(NAMES, torn, strict=True):
        (comd.folder / name).write_bytes(text)
    (comd.folder / "rows.csv.cut").write_text("older")

    run = comd(f"--restart state -N 59 {OUTPUTS}", ranks=ranks)
    assert contents(comd) == unbroken
    assert (comd.folder / "rows.csv.cut").read_text() == "older"
    for name, text in zip(("rows.csv.cut-2", "frames.xyz.cut"), torn, strict=True):
        cut = (comd.folder / name).read_bytes()
        assert text.endswith(cut)
        assert re.match(rb"16,|32\nLattice.* step=18 ", cut)
        assert run.stderr.count(f"is now in {name}") == 1


def test_after_a_kill_and_a_restart_the_files_are_those_of_an_unbroken_run(comd, backend):
    saving = "--checkpoint state --checkpoint-every 25"
    with comd.background(f"{TINY} -N 1e9 {OUTPUTS} {saving}", backend=backend) as job:
        job.wait_for_row(60)
        job.process.kill()
        job.finish()
    step = comd("--restart state -N 0").rows[0]["step"]
    comd(f"--restart state -N 101 {OUTPUTS}", backend=backend)
    mended = contents(comd)
    comd(f"{TINY} -N {step + 101} {OUTPUTS}")
    assert mended == contents(comd)


def test_a_run_that_ended_in_good_order_loses_nothing_and_repeats_nothing(comd):
    comd(f"{TINY} -N 13 {OUTPUTS} --checkpoint state")
    for steps in (0, 11):
        comd(f"--restart state -N {steps} {OUTPUTS}")
    rows, frames = contents(comd)
    assert re.findall(rb"^(\d+),", rows, re.M) == b"0 4 8 12 13 16 20 24".split()
    assert re.findall(rb" step=(\d+)", frames) == b"0 6 12 13 18 24".split()
    assert list(comd.folder.glob("*.cut*")) == []


@pytest.mark.parametrize("other", [f"{TINY} --seed 1 -N 12", f"-e {cube(3)} -N 6", None])
def test_a_restart_sets_aside_files_that_are_not_its_own(comd, other):
    comd(f"{TINY} -N 12 --checkpoint state")
    comd(f"--restart state -N 12 {OUTPUTS}")
    fresh = contents(comd)
    for name in NAMES:
        (comd.folder / name).write_text("my notes\n")
    if other:
        comd(f"{other} {OUTPUTS} --thermo /dev/null" if cube(3) in other else f"{other} {OUTPUTS}")
    foreign = contents(comd)
    comd(f"--restart state -N 12 {OUTPUTS} --checkpoint rows.csv.cut")
    assert contents(comd) == fresh
    aside = [(comd.folder / name).read_bytes() for name in ("rows.csv.cut-2", "frames.xyz.cut")]
    assert aside == foreign


def test_a_link_left_in_the_place_of_the_temporary_file_is_not_followed(comd):
    (comd.folder / "precious").write_text("kept")
    (comd.folder / "state.partial").symlink_to("precious")
    comd(f"{TINY} -N 0 --checkpoint state")
    assert (comd.folder / "precious").read_text() == "kept"


@pytest.mark.parametrize("output", ["--json", "--thermo", "--dump", "--checkpoint"])
def test_no_output_replaces_the_potential_that_a_checkpoint_names(comd, output):
    comd(f"{ModelMetal().write(comd.folder)} {cube(2)} -N 0 --checkpoint state")
    potential = (comd.folder / "model.eam.alloy").read_bytes()
    message = comd.refusal(f"--restart state {output} model.eam.alloy")
    assert message.startswith(f"the potential of state and {output} name the same file")
    assert (comd.folder / "model.eam.alloy").read_bytes() == potential


def test_no_output_replaces_one_of_several_potential_files(comd):
    lammps_potential("Ni_u3.eam")
    for name in ("Cu_u3.eam", "Ni_u3.eam"):
        shutil.copy(POTENTIALS / name, comd.folder)
    assert "same file" in comd.refusal("-e -p Cu_u3.eam,Ni_u3.eam --thermo Ni_u3.eam", ranks=2)


def test_a_link_to_a_file_still_to_be_made_is_seen_through(comd):
    (comd.folder / "link").symlink_to("state.partial")
    assert "temporary file of --checkpoint" in comd.refusal("--checkpoint state --thermo link")


@pytest.mark.parametrize("flag", ["--json", "--thermo", "--dump", "--checkpoint"])
@pytest.mark.parametrize("path", ["missing/out", ".", "x" * 256])
def test_a_path_that_cannot_be_written_is_refused_before_any_file_is_touched(comd, flag, path):
    other = "--dump" if flag == "--thermo" else "--thermo"
    (comd.folder / "kept").write_text("older")
    assert path[:100] in comd.refusal(f"{SMALL} {other} kept {flag} {path}")
    assert [(file.name, file.read_text()) for file in comd.folder.iterdir()] == [("kept", "older")]


@pytest.mark.parametrize("flag", ["--json", "--thermo"])
@pytest.mark.parametrize("ranks", [None, 2])
def test_a_later_failed_write_ends_in_status_3_after_the_run(comd, flag, ranks):
    run = comd.attempt(f"{SMALL} {flag} /dev/full", ranks=ranks)
    assert run.status == 3
    assert run.stderr.count("CoMD: error: cannot write /dev/full: No space left") == 1
    assert_close(float(run.field("Final energy")), -3.460530802668, 1e-10)


@pytest.mark.parametrize("redirection", [">/dev/full", ">&-", "> >(exec true)"])
def test_so_does_one_to_stdout(comd, redirection):
    shell = ["bash", "-c", f'exec {redirection}; wait $!; exec "$@"', "bash"]
    run = comd.attempt(SMALL, prefix=shell)
    assert (run.status, run.checksum) == (3, "d9be755c2ff6e1ba")
    assert "CoMD: error: cannot write stdout" in run.stderr
    assert comd.attempt("--help", prefix=shell).status == 3


def test_a_run_whose_only_reader_has_gone_stops(comd):
    without_json = ["bash", "-c", 'set -o pipefail; "$1" "${@:4}" | head -n 40', "bash"]
    run = comd.attempt(f"{SMALL} -N 1e12", prefix=without_json)
    assert (run.status, table_rows(run.stdout)[0][0]) == (3, "0")


def test_a_fail_keeps_status_1_whatever_could_not_be_written(comd):
    assert comd.attempt(f"{SMALL} -D 200 --thermo /dev/full").status == 1


DEEP = "/".join(["d" * 200] * 20)
ODD_NAMES = {"letter": "s", "colon": "ufs:a:b", "246": "s" * 246, "255": "s" * 255}
ODD_NAMES |= {"deep": f"{DEEP}/{'s' * (4095 - len(DEEP) - 1)}", "words": "é %s {0} \n'"}


@pytest.mark.parametrize("kind", ODD_NAMES)
@pytest.mark.parametrize("ranks", [None, 2])
def test_any_legal_path_works(comd, monkeypatch, kind, ranks):
    monkeypatch.chdir(comd.folder)  # the deep path is legal only from here
    os.makedirs(DEEP)  # noqa: PTH103
    state, frames = ODD_NAMES[kind], ODD_NAMES[kind][:-1] + "f"
    first = comd(f"{TINY} -N 5 --checkpoint {quoted(state)} --dump {quoted(frames)}", ranks=ranks)
    assert first.results["verdict"] == "PASS"
    assert comd(f"--restart {quoted(state)} -N 0").checksum == first.checksum
    assert comd(f"-e --structure {quoted(frames)} -N 0").results["atoms"] == 32
    shutil.rmtree(DEEP.split("/")[0])


def test_an_output_may_not_be_the_file_that_stdout_goes_to(comd):
    shell = ["bash", "-c", 'exec "$@" >log', "bash"]
    run = comd.attempt(f"{SMALL} --thermo log", prefix=shell)
    assert run.status == 2
    assert "standard output and --thermo name the same file" in run.stderr


@pytest.mark.parametrize(
    ("flags", "status"),
    [("--thermo rows.csv -n 1", 3), ("--dump out.xyz", 0), ("--checkpoint c", 0)],
)
def test_a_limit_on_file_size_is_a_failed_write(comd, flags, status):
    limited = ["prlimit", "--fsize=8192"]
    run = comd.attempt(f"-e -x 4 -y 4 -z 4 --no-yaml {flags} --json /dev/null", prefix=limited)
    assert (run.status, "File too large" in run.output) == (status, True), run.output
    assert run.field("Verdict") == ("WARN" if status == 0 else "PASS")

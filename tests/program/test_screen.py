"""--screen, on a fleet with bad nodes. tests/fleet/main.cpp lists the faults."""

import json
import os
import re
import signal
import subprocess
import sys
import time

import pytest
import yaml
from driver import PROGRAM, ROOT, cube, fleet, quoted

# Only a test of slowness judges rates, since the machine may be busy.
SMALL = f"-e {cube(4)} --screen --drain-list drain --slow-below 0"
UUID = r"(GPU|MIG)-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"


def suspects(run):
    assert [entry["rank"] for entry in run.report["screen"]] == list(range(run.hardware["ranks"]))
    return {e["rank"]: e["status"] for e in run.report["screen"] if e["status"] != "ok"}


def drained(comd):
    return (comd.folder / "drain").read_text()


@pytest.mark.parametrize("ranks", [None, 3])
def test_a_healthy_fleet_passes(comd, backend, ranks):
    (comd.folder / "drain").write_text("stale\n")
    run = comd(SMALL, backend=backend, ranks=ranks)
    [path] = comd.folder.glob("*.yaml")
    assert yaml.safe_load(path.read_text()) == run.report
    assert (suspects(run), run.results["verdict"], drained(comd)) == ({}, "PASS", "")
    assert run.results["held_against"] == "the bundled figure"
    assert (run.report["finished"], run.report["links"]) == (True, [])
    checksums = [entry["checksum"] for entry in run.report["screen"]]
    assert checksums == [comd(f"-e {cube(4)}").checksum] * (ranks or 1)


@pytest.mark.long
def test_twenty_screens_call_no_healthy_rank_wrong(comd):
    for seed in range(20):
        run = comd(f"{SMALL} --seed {seed} --duration 0.3", ranks=4)
        assert suspects(run) == {}


@pytest.mark.long
def test_sixteen_ranks_with_one_wrong_and_one_slow(comd):
    # The slow one pauses for 4 s in a job of milliseconds.
    flags = f"-e {cube(2)} --screen --drain-list drain --slow-below 0.05 --duration 3"
    run = comd.attempt(flags, ranks=16, **fleet("11=flip 6=slow"))
    assert (run.status, suspects(run), drained(comd)) == (1, {11: "wrong", 6: "slow"}, "node5\n")
    table = re.findall(r"^  (ok|slow|wrong) +(\d+) ", run.stdout, re.M)
    assert table[:2] == [("wrong", "11"), ("slow", "6")]


def test_a_slow_rank_is_a_warning(comd):
    flags = f"-e {cube(2)} --screen --drain-list drain --slow-below 0.5 --strict"
    run = comd.attempt(flags, ranks=2, **fleet("1=slow"))
    assert (run.results["verdict"], suspects(run), drained(comd)) == ("WARN", {1: "slow"}, "")
    assert run.status == 1


@pytest.mark.parametrize("job", ["", "-T 900"])
def test_one_flipped_bit_in_one_repeat(comd, backend, job):
    flags = f"{SMALL} {job} --duration {8 if backend == 'cuda' else 3}"
    run = comd.attempt(flags, backend=backend, ranks=3, **fleet("2=flip@2"))
    assert (run.status, suspects(run), drained(comd)) == (1, {2: "wrong"}, "node1\n")
    entry = run.report["screen"][2]
    assert (entry["wrong_repeats"], entry["first_differing_step"]) == (1, 30)
    assert entry["checksum"] != run.checksum
    assert "first in repeat 2; first differs in the row of step 30" in run.stdout


def test_without_a_majority_nobody_is_cleared(comd):
    run = comd.attempt(f"{SMALL} -N 50", ranks=2, **fleet("0=flip"))
    assert (run.status, suspects(run), drained(comd)) == (1, {0: "wrong", 1: "wrong"}, "node0\n")


def test_known_checksums_outrank_the_majority(comd):
    expected = comd(f"-e {cube(4)} -N 50").checksum
    for job in ("", f"-N 50 --expect-checksum {expected}"):
        run = comd.attempt(f"{SMALL} {job}", ranks=3, **fleet("0=flip 1=flip"))
        assert suspects(run) == {0: "wrong", 1: "wrong"}


def test_a_lone_rank_cannot_confirm_itself(comd):
    assert "nothing confirms it" in comd(f"{SMALL} -N 50").results["reasons"][0]


def test_failures_do_not_stop_the_others(comd, backend):
    run = comd.attempt(SMALL, backend=backend, ranks=5, **fleet("0=throw 1=nan 4=throw"))
    assert (run.status, suspects(run)) == (1, dict.fromkeys([0, 1, 4], "failed"))
    assert drained(comd) == "node0\nnode2\n"
    assert "fell off the bus" in run.report["screen"][0]["remarks"][0]
    assert run.report["screen"][1]["remarks"][0].startswith("step 25: ")


@pytest.mark.parametrize(
    ("ranks", "faults", "hung"),
    [
        (3, "1=hang", [1]),
        pytest.param(3, "0=freeze", [0], marks=pytest.mark.long),
        pytest.param(3, "0=hang 2=hang", [0, 2], marks=pytest.mark.long),
        pytest.param(None, "0=hang", [0], marks=pytest.mark.long),
    ],
)
def test_a_rank_that_hangs_is_named(comd, ranks, faults, hung):
    run = comd.attempt(f"{SMALL} --screen-timeout 8", ranks=ranks, **fleet(faults))
    assert (run.status, suspects(run)) == (1, dict.fromkeys(hung, "failed"))
    assert drained(comd).split() == [f"node{rank // 2}" for rank in hung]
    assert run.stdout.count("Verdict") == 1
    assert all(run.report["screen"][rank]["device"] for rank in hung)


@pytest.mark.long
def test_a_sinking_rate_is_shown_with_the_cards_readings(comd):
    run = comd(f"-e {cube(2)} --screen --duration 8", backend="cuda", **fleet("0=sink", gpus=1))
    assert run.report["screen"][0]["sinking"]
    assert re.search(
        r"sank from .*\(41 C, cores at 1979 MHz, memory at 2619 MHz\) to .*"
        r"held by power cap and hardware thermal slowdown",
        run.stdout,
    )


@pytest.mark.parametrize(("mig", "kind"), [({}, "GPU"), ({"MOCK_MIG": "1"}, "MIG")])
def test_each_rank_takes_its_own_card(comd, mig, kind):
    run = comd(SMALL, backend=None, ranks=3, **fleet(gpus=2, **mig))
    stem = f"{kind}-f0f1f2f3-f4f5-f6f7-f8f9-fafbfcfdfe0"
    assert [entry["uuid"] for entry in run.report["screen"]] == [stem + k for k in "010"]
    assert "shared by 2 ranks" in run.stdout
    assert run.report["screen"][1]["history"][0]["celsius"] == 41
    each = run.report["screen"][0]["joules"]
    assert run.results["joules"] == (None if mig else 2 * each)


def test_cards_that_were_not_tried_are_named(comd):
    run = comd.attempt(SMALL, backend=None, ranks=4, **fleet("1=busy-gpu 2=no-gpu", gpus=4))
    assert suspects(run) == {1: "failed"}
    assert run.report["screen"][2]["uuid"] is None
    assert run.results["reasons"][1].endswith("no usable GPU on node1")
    assert "were not tried, on node0" in run.field("Note")


def test_cpu_ranks_beside_cuda_ranks(comd, cuda):
    second = f": -np 2 {quoted(PROGRAM)} {SMALL} --backend openmp"
    run = comd(f"{SMALL} {second}", backend=cuda, ranks=1)
    assert [bool(entry["uuid"]) for entry in run.report["screen"]] == [True, False, False]
    assert suspects(run) == {}


def test_uuid_and_energy_on_cuda(comd, cuda):
    run = comd(f"-e {cube(40)} --screen --duration 3", backend=cuda)
    [entry] = run.report["screen"]
    assert re.fullmatch(UUID, entry["uuid"])
    assert entry["uuid"] in subprocess.check_output(["nvidia-smi", "-L"], text=True)
    assert 10 < entry["history"][-1]["celsius"] < 110
    if entry["uuid"].startswith("GPU"):
        assert 10 < run.results["joules"] / entry["history"][-1]["seconds"] < 2000  # watts
        assert comd(f"-e {cube(40)} -N 5000", backend=cuda).results["joules"] > 0


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--screen -i 2", "cannot be combined with -i"),
        ("--screen --dump out", "cannot be combined with --dump"),
        ("--duration 5", "needs --screen"),
        ("--screen-team 2", "needs --screen"),
        ("--screen --screen-team 3", "needs that many ranks, but 2 started"),
        (f"--screen --screen-team 2 --drain-list drain {cube(5000)}", "of memory"),
        ("--screen --drain-list report.json", "--drain-list"),
        ("--screen --drain-list missing/drain", "missing/drain"),
        (f"--screen --drain-list drain {cube(5000)}", "of memory"),
    ],
)
def test_bad_input_drains_nothing(comd, flags, message):
    assert message in comd.refusal(flags, ranks=2)
    assert not (comd.folder / "drain").exists()


def test_comd_plot_draws_the_fleet(comd):
    pytest.importorskip("matplotlib")
    run = comd.attempt(f"{SMALL} --duration 0.3", ranks=3, **fleet("1=flip 2=throw", gpus=3))
    run.report["screen"][1]["host"] = "$\\odd$"
    comd.report.write_text(json.dumps(run.report))
    picture = comd.folder / "fleet.svg"
    subprocess.run(
        [sys.executable, ROOT / "scripts/comd-plot", comd.report, "-o", picture], check=True
    )
    assert [
        word for word in ("1 wrong", "1 failed", "2: node1") if word not in picture.read_text()
    ] == []


def test_a_refused_screen_leaves_no_earlier_findings(comd):
    earlier = [comd.folder / "drain", comd.folder / "found.json"]
    for path in earlier:
        path.write_text("stale\n")
    comd.refusal(f"{SMALL} --json found.json --duration 1000 -p missing.eam")
    assert [path for path in earlier if path.exists()] == []


def test_a_screen_that_is_killed_at_once_leaves_no_earlier_findings(comd):
    earlier = [comd.folder / "drain", comd.folder / "found.json"]
    for path in earlier:
        path.write_text("stale\n")
    with comd.background(f"{SMALL} --json found.json --duration 1000") as job:
        while job.process.poll() is None and not job.log.read_text():
            time.sleep(0.01)
        job.process.kill()
    assert [path for path in earlier if path.exists() and "stale" in path.read_text()] == []


@pytest.mark.parametrize("teams", ["", pytest.param("--screen-team 2", marks=pytest.mark.long)])
def test_a_crash_leaves_what_was_known(comd, teams):
    flags = f"{SMALL} {teams} --duration 1000"
    with comd.background(flags, ranks=4, **fleet("3=flip")) as job:
        job.wait_until(lambda: all_ranks(comd, lambda e: e["repeats"] > 1), "second repeat")
        os.kill(job.rank_ids()[1], signal.SIGKILL)
        assert job.finish().status != 0
    report = json.loads(comd.report.read_text())
    assert (report["finished"], report["results"]["verdict"]) == (False, "FAIL")
    assert "has not finished, and this is what it knew after" in report["results"]["reasons"][0]
    assert [entry["status"] for entry in report["screen"]] == ["ok", "ok", "ok", "wrong"]
    assert all(entry["last_heard"] > 0 for entry in report["screen"])
    assert drained(comd) == "node1\n"
    assert list(comd.folder.glob("*.yaml")) == []


def all_ranks(comd, holds):
    """In the report so far."""
    return comd.report.exists() and all(map(holds, json.loads(comd.report.read_text())["screen"]))


def test_a_long_repeat_is_no_reason_for_silence(comd):
    with comd.background(f"{SMALL} -N 1000000000 -n 1000000", ranks=2) as job:
        job.wait_until(
            lambda: all_ranks(comd, lambda e: e["repeats"] and e["last_heard"] > 0),
            "news of every rank",
        )


def test_a_link_at_a_temporary_name_is_not_followed(comd):
    other = comd.folder / "other"
    other.write_text("kept\n")
    (comd.folder / "drain.partial").symlink_to(other)
    comd(SMALL)
    assert (other.read_text(), drained(comd)) == ("kept\n", "")

"""--screen-team, on a fleet with bad nodes and links. tests/fleet/ lists the faults."""

import subprocess
import sys

import pytest
from driver import ROOT, cube, fleet

# Only a test of slowness judges rates, since the machine may be busy.
TEAMS = f"-e {cube(4)} --screen --screen-team 2 --drain-list drain"
BITS = f"{TEAMS} --slow-below 0"
long = pytest.mark.long


def on_own_hosts(faults=""):
    return fleet(faults, FLEET_RANKS_PER_HOST="1")


def named(run):
    ranks = [(e["status"], e["rank"]) for e in run.report["screen"] if e["status"] != "ok"]
    return ranks + [(link["status"], *link["hosts"]) for link in run.report["links"]]


def drained(comd):
    return (comd.folder / "drain").read_text().split()


@pytest.mark.parametrize(("ranks", "size"), [(3, 2), pytest.param(7, 3, marks=long)])
def test_teams_give_the_checksum_of_a_single_rank(comd, backend, ranks, size):
    run = comd(f"{BITS} --screen-team {size} -N 50", backend=backend, ranks=ranks, **fleet())
    assert (named(run), run.results["verdict"], run.report["finished"]) == ([], "PASS", True)
    assert {e["checksum"] for e in run.report["screen"]} == {comd(f"-e {cube(4)} -N 50").checksum}
    for entry in run.report["screen"]:
        assert len(entry["partners"]) >= size - 1
        assert entry["rank"] not in entry["partners"]
        assert entry["atoms_per_us"] > 0


@long
def test_twenty_healthy_screens_of_teams_name_nobody(comd):
    for seed in range(20):
        run = comd(f"{BITS} --seed {seed} --duration 0.3", ranks=4, **on_own_hosts())
        assert named(run) == []


@pytest.mark.parametrize(
    ("fault", "remark"),
    [("nudge", "the total force is not zero"), pytest.param("flip", "test pattern", marks=long)],
)
def test_a_transport_that_flips_a_bit_between_two_ranks(comd, backend, fault, remark):
    halo = "--halo staged" if backend == "cuda" else ""
    flags = f"{BITS} {halo} -N 16 --duration {15 if backend == 'cuda' else 4}"
    run = comd.attempt(flags, backend=backend, ranks=4, **on_own_hosts(f"1={fault}-to-3"))
    assert (run.status, named(run), drained(comd)) == (1, [("failed", "node1", "node3")], [])
    [link] = run.report["links"]
    assert (link["ranks"], link["bad_repeats"]) == ([1, 3], link["repeats"])
    assert remark in link["remarks"][0]
    assert "failed  node1 and node3" in run.stdout
    assert run.report["screen"][1]["partners"] == [0, 2, 3]

    pytest.importorskip("matplotlib")
    picture = comd.folder / "fleet.svg"
    plot = [sys.executable, ROOT / "scripts/comd-plot", comd.report, "-o", picture]
    subprocess.run(plot, check=True)
    assert "node1 and node3" in picture.read_text()


@long
@pytest.mark.parametrize(
    ("fault", "status"), [("flip", "wrong"), ("flip@2-", "wrong"), ("nudge-to-all", "failed")]
)
def test_a_rank_that_is_bad_with_every_partner(comd, fault, status):
    run = comd.attempt(f"{BITS} -N 50 --duration 2", ranks=4, **on_own_hosts(f"2={fault}"))
    assert (run.status, named(run), drained(comd)) == (1, [(status, 2)], ["node2"])
    wrong = [entry["rank"] for entry in run.report["screen"] if entry["wrong_repeats"]]
    assert wrong == ([2] if status == "wrong" else [])


@long
@pytest.mark.parametrize(
    ("fault", "name"), [("1=lag-to-3", ("slow", "node1", "node3")), ("1=lag-to-all", ("slow", 1))]
)
def test_a_slow_link_or_rank_is_a_warning(comd, fault, name):
    run = comd(f"{TEAMS} -N 10 --slow-below 0.4 --duration 10", ranks=4, **on_own_hosts(fault))
    assert (named(run), run.results["verdict"], drained(comd)) == ([name], "WARN", [])


def test_a_slow_rank_that_is_in_every_team_is_named(comd):
    run = comd(f"{TEAMS} -N 10 --slow-below 0.4", ranks=2, **on_own_hosts("1=slow"))
    assert named(run) == [("slow", 1)]
    assert "every team had the same hosts" in run.stdout


def test_a_rank_that_fails_by_itself_gets_into_no_team(comd):
    run = comd.attempt(BITS, ranks=3, **on_own_hosts("0=throw"))
    assert (run.status, named(run)) == (1, [("failed", 0)])
    assert [entry["partners"] for entry in run.report["screen"]] == [[], [2], [1]]


@pytest.mark.parametrize(
    ("fault", "name", "hosts"),
    [
        ("2=throw@3-", ("failed", 2), ["node2"]),
        # It makes a rank ask for terabytes, which a sanitizer answers by ending the process.
        pytest.param("1=garble-to-3", ("failed", "node1", "node3"), [], marks=long),
    ],
)
def test_an_error_in_a_team_ends_the_screen_at_once(comd, backend, fault, name, hosts):
    run = comd.attempt(f"{BITS} --duration 1000", backend=backend, ranks=4, **on_own_hosts(fault))
    assert (run.status, named(run), drained(comd)) == (1, [name], hosts)
    assert "stopped all teams" in run.field("Note")


@long
@pytest.mark.parametrize(
    ("fault", "name"),
    [
        ("2=hang@3", ("failed", 2)),
        ("0=freeze@3", ("failed", 0)),
        ("1=cut-to-3", ("failed", "node1", "node3")),
    ],
)
def test_those_that_wait_for_a_stuck_rank_or_link_are_not_named(comd, backend, fault, name):
    halo = "--halo staged" if backend == "cuda" and "cut" in fault else ""
    flags = f"{BITS} {halo} --duration {12 if backend == 'cuda' else 4} --screen-timeout 2"
    run = comd.attempt(flags, backend=backend, ranks=4, **on_own_hosts(fault))
    assert (run.status, named(run), run.stdout.count("Verdict")) == (1, [name], 1)


def test_a_team_has_one_back_end(comd):
    run = comd(BITS, backend=None, ranks=5, **fleet("1=no-gpu 2=no-gpu", gpus=3))
    assert [entry["partners"] for entry in run.report["screen"][1:3]] == [[2], [1]]


def test_teams_run_and_vote_on_a_job_that_no_single_rank_can_hold(comd):
    faults = " ".join(f"{rank}=small-gpu" for rank in range(4))
    run = comd(f"{BITS} -N 50", backend=None, ranks=4, **fleet(faults, gpus=4))
    assert (named(run), run.results["held_against"]) == ([], "the majority")
    assert run.checksum == comd(f"-e {cube(4)} -N 50").checksum
    assert [entry["repeats"] for entry in run.report["screen"]] == [1] * 4

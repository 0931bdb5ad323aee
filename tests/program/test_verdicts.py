"""PASS, WARN and FAIL, as a user can provoke them."""

import os
import re
import signal

import pytest
from driver import cube

SMALL = f"-e {cube(4)}"


def assert_fails(run):
    assert run.status == 1, run.output
    assert run.stdout.count("  Verdict         : FAIL\n    - step ") == 1
    for claim in ("Average", "atoms/us", "Final energy", "no atoms lost", "State checksum"):
        assert claim not in run.output
    assert run.results["verdict"] == "FAIL"
    for key in ("final_energy", "checksum", "atoms_per_us", "ns_per_day"):
        assert run.results[key] is None


@pytest.mark.parametrize("flag", ["-D 200", "-T 1e9", "-r 3"])
def test_explosions_fail(comd, backend, flag):
    run = comd.attempt(f"{SMALL} {flag}", backend=backend)
    assert_fails(run)
    assert re.match(r"step \d+: .*atom \d+", run.results["reasons"][0])


@pytest.mark.parametrize("flag", ["-D 200", "-T 1e9", "-r 3", "-T 1e300", "-D 1e300"])
def test_lennard_jones_explosions_fail(comd, flag):
    assert_fails(comd.attempt(f"{cube(4)} {flag}"))


def test_an_explosion_between_rows_is_found_at_its_step_on_any_ranks(comd, backend):
    flags = f"{SMALL} -T 300 -D 50 -N 1000 -n 1000"
    run = comd.attempt(f"{flags} -i 2", backend=backend, ranks=2)
    assert_fails(run)
    assert 0 < int(re.match(r"step (\d+)", run.results["reasons"][0])[1]) < 1000
    assert run.results["reasons"] == comd.attempt(flags).results["reasons"]


def test_a_failed_run_leaves_the_checkpoint_alone(comd):
    comd(f"{SMALL} -N 0 --checkpoint state")
    saved = (comd.folder / "state").read_bytes()
    assert_fails(comd.attempt("--restart state --checkpoint state -D 50"))
    assert (comd.folder / "state").read_bytes() == saved


def test_drift_warns_and_suggests_a_smaller_step(comd, backend):
    run = comd(f"{SMALL} -D 15", backend=backend)
    assert run.field("Verdict") == "WARN"
    [reason] = run.results["reasons"]
    drift = max(
        abs(energy - run.results["initial_energy"]) for energy in run.column("total_energy")
    )
    assert f"drifted by {drift:.2g} eV/atom" in reason
    assert "smaller time step" in reason
    assert f"    - {reason}\n" in run.stdout
    assert "Average atom rate" in run.stdout


def test_a_density_past_the_table_warns(comd, backend):
    results = comd(f"{SMALL} -l 2.2 -T 0 -N 2", backend=backend).results
    assert results["verdict"] == "WARN"
    [reason] = results["reasons"]
    assert "past the end of the potential's table" in reason


def test_the_full_check_passes_and_changes_nothing(comd, backend):
    flags = f"{SMALL} -T 6000 -D 2 -r 0.2"
    run = comd(f"{flags} --check full -j 2", backend=backend, ranks=2)
    assert (run.report["options"]["check"], run.results["verdict"]) == ("full", "PASS")
    assert run.rows == comd(flags).rows


def test_a_killed_rank_ends_the_job(comd):
    with comd.background(f"{SMALL} -N 1000000000", ranks=3) as job:
        job.wait_for_row(10)
        os.kill(max(job.rank_ids()), signal.SIGKILL)
        run = job.finish()
    assert run.status != 0
    assert "Verdict" not in run.output

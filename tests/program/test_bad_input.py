"""Bad flags and jobs that cannot fit get one message that names the cause."""

import re

import pytest
from driver import cube, table_rows


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--bogus", "--bogus"),
        ("-Q", "-Q"),
        ("-e stray", "stray"),
        ("-x", "-x"),
        ("-x 0", "-x"),
        ("-x 4.9", "-x"),
        ("-T 1,500", "-T"),
        ("-T -5", "-T"),
        ("-D 0", "-D"),
        ("-D nan", "-D"),
        ("-n 0", "-n"),
        ("-N -1", "-N"),
        ("-l 0", "-l"),
        ("-i 2", "-i 2 -j 1 -k 1"),
        ("-e -t adp", "-t"),
        ("-e -p missing.eam", "pots/missing.eam"),
        ("-e --elements Xx", "Xx"),
        ("-e --composition Cu=0.5", "--composition"),
        ("--dump-every 5", "--dump"),
        ("--damping 50", "--thermostat"),
        ("--replicate 2,2,2", "--structure"),
        ("--structure missing.xyz", "missing.xyz"),
        ("--restart missing.checkpoint", "missing.checkpoint"),
        ("--dump missing/out.xyz", "missing/out.xyz"),
        ("--checkpoint missing/state", "missing/state"),
    ],
)
def test_refusal_names_the_cause(comd, flags, cause):
    assert cause in comd.refusal(flags)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--bogus", "--bogus"),
        ("-x 4.9", "4.9"),
        ("-i 2 -j 3", "a grid of 6 ranks, but 4 started"),
        ("-e -p missing.eam", "pots/missing.eam"),
        ("--structure missing.xyz", "missing.xyz"),
        (f"{cube(4)} --dump missing/out.xyz", "missing/out.xyz"),
        (f"-e {cube(5000)}", "need about"),
    ],
)
def test_four_ranks_print_one_refusal(comd, flags, cause):
    assert cause in comd.refusal(flags, ranks=4)


@pytest.mark.parametrize("flag", ["-p Cu_u6.eam", "-t setfl"])
def test_a_potential_without_e_warns_once_that_lennard_jones_runs(comd, flag):
    run = comd(f"{cube(4)} -N 0 {flag}", ranks=2)
    assert run.output.count("Warning: Lennard-Jones is running") == 1
    assert run.results["initial_energy"] == pytest.approx(-1.166063303477, abs=1e-10)


@pytest.mark.parametrize("flags", [cube(5000), "-l 0.01"])
def test_a_job_too_big_says_what_it_needs_and_what_there_is(comd, backend, flags):
    message = comd.refusal(f"-e {flags}", backend=backend)
    assert re.search(r"need about [\d.]+ [TP]B .*which has [\d.]+ [MGT]B free", message)


def test_cuda_says_how_many_gpus_would_hold_a_job(comd, cuda):
    message = comd.refusal(f"-e {cube(2000)}", backend=cuda)
    found = re.search(r"about (\S+) TB .* has (\S+) GB free; (\d+) such GPUs would hold", message)
    assert found, message
    needed, free, cards = map(float, found.groups())
    assert 0.98 < cards * free / (1000 * needed) < 1.5


def test_plan_runs_and_writes_nothing(comd):
    run = comd("-e -i 2 -k 3 --plan --dump out.xyz --thermo out.csv --checkpoint state")
    assert run.field("Total atoms") == "32000"
    assert run.field("Rank grid") == "2 x 1 x 3 (as asked)"
    assert table_rows(run.stdout) == []
    assert list(comd.folder.iterdir()) == []


def test_planned_memory_is_close_to_what_is_taken(comd, backend):
    run = comd(f"-e {cube(30)} -N 2", backend=backend)
    planned = 1e6 * float(re.match(r"about (\S+) MB", run.field("Memory per rank"))[1])
    assert 2 / 3 < planned / run.results["backend_bytes"] < 3 / 2

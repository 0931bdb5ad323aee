"""Launch mistakes, limits on a run, and what a run says of where it ran and how it was built."""

import os
import re
import socket
from pathlib import Path

import pytest
from driver import cube, fleet

SMALL = f"-e {cube(4)}"


@pytest.mark.parametrize(
    ("variables", "refused"),
    [
        ("OMPI_COMM_WORLD_SIZE=4", True),
        ("PMI_SIZE=4", True),
        ("SLURM_STEP_NUM_TASKS=4", True),
        ("SLURM_NTASKS=4", False),  # one process in a batch script
        ("OMPI_COMM_WORLD_SIZE=1 PMI_SIZE=4 SLURM_STEP_NUM_TASKS=4", False),
        ("PMI_SIZE=1 SLURM_STEP_NUM_TASKS=4", False),
    ],
)
def test_a_process_that_should_not_be_alone_is_refused(comd, variables, refused):
    env = dict(pair.split("=") for pair in variables.split())
    if refused:
        assert f"4 processes ({next(iter(env))})" in comd.refusal(SMALL, env=env)
    assert comd(SMALL + " --task-farm" * refused, env=env).results["verdict"] == "PASS"


@pytest.mark.parametrize("ranks", [1, 2])
def test_mpirun_inside_an_allocation_runs(comd, ranks):
    assert comd(SMALL, ranks=ranks, env={"SLURM_STEP_NUM_TASKS": "4"}).hardware["ranks"] == ranks


@pytest.mark.parametrize("fault", ["no-gpu", "busy-gpu"])
def test_one_node_without_a_gpu_is_named(comd, fault):
    run = comd(SMALL, backend=None, ranks=3, **fleet(f"2={fault}", gpus=3))
    [reason] = run.results["reasons"]
    assert reason.startswith("the whole job ran on CPUs, because there is no usable GPU on node1 (")
    assert "on node1" in comd.refusal(SMALL, backend="cuda", ranks=3, **fleet(f"2={fault}", gpus=3))


def test_no_gpu_anywhere_is_no_warning(comd):
    run = comd(SMALL, backend=None, ranks=2, **fleet("0=no-gpu 1=no-gpu"))
    assert run.results["verdict"] == "PASS"


def test_binding_that_idles_cores_is_pointed_out(comd):
    siblings = Path("/sys/devices/system/cpu/cpu0/topology/thread_siblings_list").read_text()
    threads = comd(SMALL, threads=None).hardware["threads"]
    if threads <= len(re.split("[,-]", siblings)):
        pytest.skip("this machine has one core")
    bound = ["taskset", "--cpu-list", str(min(os.sched_getaffinity(0)))]
    run = comd(SMALL, threads=None, prefix=bound)
    assert "are bound to 1 of its" in run.field("Idle cores")
    assert run.report["placement"][0]["cores"] == bound[-1]
    assert "are bound to 1" in comd(f"{SMALL} --screen", threads=None, prefix=bound).field("Note")
    assert "Idle cores" not in comd(SMALL, threads=1, prefix=bound).stdout


def test_expect_checksum(comd, backend):
    right = comd(f"{SMALL} -N 20").checksum
    comd(f"{SMALL} -N 20 --expect-checksum 0x{right.upper()}", backend=backend)
    run = comd.attempt(f"{SMALL} -N 21 --expect-checksum {right}", backend=backend, ranks=2)
    assert (run.status, run.results["verdict"]) == (1, "FAIL")
    assert f"but {right} was expected" in run.results["reasons"][0]
    assert "16 hexadecimal digits" in comd.refusal(f"--expect-checksum {right[1:]}")


def test_max_time_stops_and_saves(comd, backend):
    run = comd(f"{SMALL} -N 1e9 -n 1e9 --max-time 0.5 --checkpoint state", backend=backend, ranks=2)
    step = run.rows[-1]["step"]
    assert f"stopped the run at step {step} of" in run.results["reasons"][0]
    assert comd("--restart state -N 5").checksum == comd(f"{SMALL} -N {step + 5}").checksum


def test_an_error_names_the_rank_host_and_card(comd):
    run = comd.attempt(SMALL, backend="cuda", ranks=3, **fleet("2=throw", gpus=3))
    assert run.status == 3
    assert re.search(r"error on rank 2: the device .* on node1, .*\(GPU-\S+02\)", run.stderr)


def test_a_fail_names_the_rank_host_and_card(comd):
    run = comd.attempt(SMALL, backend="cuda", **fleet("0=nan", gpus=1))
    assert re.fullmatch(r"rank 0 on node0, .*\(GPU-\S+00\)", run.field("Failed on"))
    assert run.results["failed_rank"] == 0


def test_the_report_says_where_and_how(comd):
    run = comd(f"{SMALL} --simd portable", ranks=2)  # by themselves, ranks may choose differently
    seats = [(seat["rank"], seat["host"], seat["device"]) for seat in run.report["placement"]]
    assert seats == [(rank, socket.gethostname(), run.hardware["device"]) for rank in (0, 1)]
    build = run.report["build"]
    assert re.fullmatch(r"\w+ \d+\.[\d.]+", build["compiler"])
    assert "-ffp-contract=off" in build["flags"]
    assert "MPI" in build["mpi"]
    assert build["commit"] is None or re.fullmatch(r"[0-9a-f]{12,}(-dirty)?", build["commit"])
    assert run.results["joules"] is None


@pytest.mark.parametrize(
    ("variables", "joules"), [({}, 5), ({"MOCK_NO_NVML": "1"}, None), ({"MOCK_MIG": "1"}, None)]
)
def test_energy_counts_each_card_once(comd, variables, joules):
    run = comd(f"{SMALL} -i 3", backend="cuda", ranks=3, **fleet(gpus=2, **variables))
    assert (run.results["joules"], run.report["build"]["cuda_driver"]) == (joules, "12.8")


def test_mig_instances_of_one_card_all_work(comd):
    run = comd(SMALL, backend="cuda", ranks=3, **fleet(gpus=2, MOCK_MIG="1"))
    assert [seat["uuid"][:4] + seat["uuid"][-1] for seat in run.report["placement"]] == [
        "MIG-0",
        "MIG-1",
    ]


def test_a_fail_on_several_ranks_names_the_one_at_fault(comd):
    run = comd.attempt(SMALL, ranks=3, **fleet("2=nan"))
    assert run.field("Failed on").startswith("rank 2 on node1")
    assert run.results["failed_rank"] == 2

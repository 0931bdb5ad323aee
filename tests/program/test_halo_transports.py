"""--halo, --halo-timeout, and the batches of steps that a GPU takes by itself."""

import os
import re
import signal
import time
from pathlib import Path

import pytest
from driver import cube, lammps_potential

# From NCCL 2.30 on, this lets ranks share a card.
SHARED_CARD = {"NCCL_MULTI_RANK_GPU_ENABLE": "1"}


def job(name):
    if name == "alloy":
        alloy = "--composition Cu=0.5,Ni=0.5 -l 3.57 --thermostat langevin"
        return f"{lammps_potential('CuNi.eam.alloy')} {alloy} {cube(6)} -N 70 -n 70"
    return {
        "melt": f"-e {cube(8)} -T 6000 -D 2 -N 100 -n 50",
        "thin": "-e -x 8 -y 1 -z 1 -T 3000 -N 70 -n 35",
        "pair": f"{cube(5)} -N 99 -n 33",
    }[name]


@pytest.fixture(params=["staged", "mpi", "peer", "nccl"])
def halo(request, comd, cuda):
    """Each transport that two ranks can have here."""
    flags = f"{cube(2)} -N 0 -i 2 --halo {request.param}"
    trial = comd.attempt(flags, backend=cuda, ranks=2, env=SHARED_CARD)
    if request.param in ("mpi", "nccl") and trial.status == 2 and "pattern" not in trial.stderr:
        pytest.skip(trial.stderr.splitlines()[0])
    return request.param


@pytest.mark.parametrize(
    ("name", "grid", "ranks"),
    [
        *((name, "-i 2", 2) for name in ("melt", "alloy", "thin", "pair")),
        *((name, "-i 3", 3) for name in ("melt", "alloy", "thin")),
        *((name, "-i 2 -j 2", 4) for name in ("melt", "alloy", "thin")),
        *((name, "--mpi-self-halo", None) for name in ("melt", "alloy", "pair")),
    ],
)
@pytest.mark.parametrize("lists", ["half", "full"])
def test_cuda_transports_give_the_bits_of_a_cpu(comd, halo, name, grid, ranks, lists):
    flags = f"{job(name)} {grid} --halo {halo} --gpu-lists {lists}"
    run = comd(flags, backend="cuda", ranks=ranks, env=SHARED_CARD)
    assert (run.hardware["halo"], run.field("Halo transport")) == (halo, f"{halo} (as asked)")
    assert run.rows == comd(job(name)).rows


def test_a_cuda_transport_carries_a_halo_of_several_megabytes(comd, halo):
    # Such a halo goes in pieces, and `staged` copies it between the card and the host.
    sheet = "-e -x 4 -y 120 -z 120 -T 3000 -N 20 -n 10"
    run = comd(f"{sheet} -i 2 --halo {halo}", backend="cuda", ranks=2, env=SHARED_CARD)
    assert run.rows == comd(sheet).rows


def test_auto_says_what_it_took(comd, backend):
    run = comd(f"{cube(4)} -i 2", backend=backend, ranks=2)
    expected = {"openmp": "mpi", "cuda": "peer"}[backend]
    assert run.field("Halo transport") == f"{expected} (auto: the fastest that passed its test)"
    assert comd(cube(4), backend=backend).hardware["halo"] is None


@pytest.mark.parametrize("name", ["peer", "nccl"])
def test_a_cpu_refuses_the_transports_of_gpus(comd, name):
    assert comd.refusal(f"--halo {name}") == f"--halo {name}: only the CUDA back end has it"


@pytest.mark.parametrize("flags", ["-e", "-e --thermostat langevin", "", "-e --precision mixed"])
@pytest.mark.parametrize("skin", [0.02, 0.1, 0.25])
def test_cuda_batches_give_the_rows_lists_and_timer_counts_of_single_steps(comd, cuda, flags, skin):
    flags = f"{flags} {cube(5)} -T 1200 -N 600 -n 300 -S {skin}"
    batched, single = comd(flags, backend=cuda), comd(flags)
    assert batched.rows == single.rows
    assert batched.results["list_builds"] == single.results["list_builds"]
    for name, timer in single.report["timers"].items():
        if name != "commReduce":
            assert batched.report["timers"][name]["calls"] == timer["calls"], name


def assert_names_the_stuck_rank(comd, flags, backend):
    endless = f"-e {cube(6)} -i 3 -N 1e9 -n 100 --halo-timeout 3 {flags}"
    with comd.background(endless, backend=backend, ranks=3, env=SHARED_CARD) as running:
        running.wait_for_row(100)
        [stuck] = [pid for pid in running.rank_ids() if rank_of(pid) == 1]
        os.kill(stuck, signal.SIGSTOP)
        run = running.finish()
    assert run.status == 3
    assert re.findall(r"rank (\d) on \S+ is stuck or dead: .* for 3 seconds", run.stdout) == ["1"]


def rank_of(pid):
    variables = Path(f"/proc/{pid}/environ").read_bytes()
    return int(re.search(rb"OMPI_COMM_WORLD_RANK=(\d+)", variables)[1])


def test_a_stuck_rank_is_named(comd):
    assert_names_the_stuck_rank(comd, "", "openmp")


def test_a_stuck_rank_is_named_on_each_cuda_transport(comd, halo):
    assert_names_the_stuck_rank(comd, f"--halo {halo}", "cuda")


@pytest.mark.long
def test_a_job_that_is_suspended_as_a_whole_goes_on(comd):
    with comd.background(f"-e {cube(6)} -N 1e9 -n 100 --halo-timeout 2", ranks=2) as running:
        running.wait_for_row(100)
        for request, pause in ((signal.SIGSTOP, 3), (signal.SIGCONT, 0)):
            for pid in running.rank_ids():
                os.kill(pid, request)
            time.sleep(pause)
        running.wait_for_row(3000)

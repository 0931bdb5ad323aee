"""Awkward rank counts and boxes, the sharing out of cores and GPUs, and plans for large jobs."""

import math
import os
import re
import subprocess

import pytest
from driver import CORES, cube

HOT = "-e -T 6000 -D 2 -N 60"


@pytest.mark.parametrize(
    ("ranks", "box", "grid"),
    [
        pytest.param(27, cube(6), "-i 3 -j 3 -k 3", marks=pytest.mark.long),
        pytest.param(64, cube(6), "", marks=pytest.mark.long),
        pytest.param(11, cube(6), "", marks=pytest.mark.long),
        pytest.param(13, "-x 3 -y 7 -z 5", "", marks=pytest.mark.long),
        (12, cube(4), "-k 12"),  # each rank's slab is a quarter of the cutoff thick
        (6, "-x 9 -y 9 -z 1", ""),
        (4, "-x 1 -y 12 -z 1", "-i 2 -k 2"),
    ],
)
def test_checksum_equals_one_ranks(comd, ranks, box, grid):
    run = comd(f"{HOT} {box} {grid}", ranks=ranks)
    assert math.prod(run.hardware["grid"]) == ranks
    assert run.results["list_builds"] > 1
    assert run.rows == comd(f"{HOT} {box}").rows


def test_ranks_without_atoms(comd, backend):
    flags = f"-e {cube(1)} --dump out.xyz"
    alone = comd(flags)
    dump = (comd.folder / "out.xyz").read_text()
    run = comd(f"{flags} -i 5", backend=backend, ranks=5)
    assert run.results["atoms"] < run.hardware["ranks"]
    assert run.rows == alone.rows
    assert (comd.folder / "out.xyz").read_text() == dump


def test_the_chosen_grid_cuts_the_long_side(comd):
    run = comd("-e -x 4 -y 32 -z 4 -N 0", ranks=4)
    assert run.field("Rank grid") == "1 x 4 x 1 (chosen)"


@pytest.mark.parametrize("ranks", [None, 1, 2, 4])
def test_ranks_share_out_the_cores(comd, ranks):
    run = comd(f"{cube(4)} -N 0", ranks=ranks, threads=None)
    quota = re.search(r"a CPU quota of (\S+)", run.field("Threads per rank"))
    assert run.hardware["threads"] == max(
        1, int(float(quota[1])) if quota else CORES // (ranks or 1)
    )


def test_omp_num_threads_wins(comd):
    run = comd(f"{cube(4)} -N 0", ranks=2, threads=CORES + 1)
    assert run.field("Threads per rank") == f"{CORES + 1} (OMP_NUM_THREADS)"


def test_spare_ranks_sleep_on_cuda(comd, cuda):
    one_gpu = {"CUDA_VISIBLE_DEVICES": os.environ.get("CUDA_VISIBLE_DEVICES", "0").split(",")[0]}
    run = comd(f"{HOT} {cube(5)}", backend=cuda, ranks=3, env=one_gpu)
    assert run.field("Sleeping ranks").startswith("2,")
    assert (run.hardware["ranks"], run.hardware["grid"]) == (1, [1, 1, 1])
    assert run.checksum == comd(f"{HOT} {cube(5)}").checksum


def test_plan_for_a_hundred_billion_atoms(comd):
    run = comd(f"-e {cube(2928)} -i 16 -j 16 -k 16 --plan")
    assert run.field("Total atoms") == "100409131008"
    assert run.field("Rank grid").startswith("16 x 16 x 16")
    atoms = 4 * 183**3
    assert run.field("Atoms per rank").startswith(f"{atoms},")
    gigabytes = float(re.match(r"about (\S+) GB", run.field("Memory per rank"))[1])
    assert 48 < gigabytes * 1e9 / atoms < 350  # 48 bytes hold a position and a velocity


def test_gpu_aware_mpi_is_refused_where_mpi_cannot(comd):
    info = subprocess.check_output(["ompi_info", "--parsable", "--all"], text=True)
    if "mpi_built_with_cuda_support:value:true" in info:
        pytest.skip("this MPI library was built with CUDA support")
    message = comd.refusal("--gpu-aware-mpi", backend=None, ranks=2)
    assert message.startswith("--gpu-aware-mpi: this MPI library")


def test_gpu_aware_mpi_on_cuda(comd, cuda):
    if comd.attempt("--gpu-aware-mpi --plan").status != 0:
        pytest.skip("this MPI library cannot use GPU memory")
    run = comd(f"{HOT} {cube(5)} -i 2 --gpu-aware-mpi", backend=cuda, ranks=2)
    assert run.checksum == comd(f"{HOT} {cube(5)}").checksum

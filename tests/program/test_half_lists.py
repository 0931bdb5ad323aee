"""Half lists on a GPU, in boxes large enough for its blocks to take tile after tile."""

import pytest
from driver import cube, lammps_potential

# With so little shared memory tiles are small, and blocks finish atoms while the pass goes on.
HALF = "--gpu-lists half --gpu-shared-memory 64"
HOT = f"{cube(36)} -T 3000 -D 2 -N 24 -n 12"


@pytest.mark.parametrize(
    "flags",
    [
        "",
        "-e",
        "-e --precision mixed",
        "-e --pressure 0 --thermostat csvr",
        "-e --max-move 0.05 -r 0.5",
    ],
)
def test_cuda_half_lists_give_the_rows_of_a_cpu(comd, cuda, flags):
    run = comd(f"{HOT} {flags} {HALF}", backend=cuda)
    assert run.results["gpu_half_list_builds"] == run.results["list_builds"] > 1
    assert run.rows == comd(f"{HOT} {flags}").rows


@pytest.mark.parametrize("overlap", [0, 1])
def test_cuda_half_lists_on_two_ranks_with_and_without_overlap(comd, cuda, overlap):
    flags = f"{lammps_potential('CuNi.eam.alloy')} --composition Cu=0.5,Ni=0.5 -l 3.57 {HOT}"
    machine = f"-k 2 --halo staged -a {overlap} --gpu-lists half"
    run = comd(f"{flags} {machine}", backend=cuda, ranks=2)
    assert run.results["gpu_half_list_builds"] == run.results["list_builds"]
    assert run.rows == comd(flags).rows


@pytest.mark.parametrize("lists", ["half", "full"])
@pytest.mark.parametrize(
    ("potential", "crystal"),
    [
        ("Cu_mishin1.eam.alloy", ""),
        ("CuZr_mm.eam.fs", "--composition Cu=0.5,Zr=0.5 -l 4.12"),
        # A whole shell of the lattice is listed as far, which is more than the far shell holds.
        ("CuNi.eam.alloy", "--composition Cu=0.5,Ni=0.5 -l 3.5 -S 0.03"),
    ],
)
def test_cuda_far_pairs_count_once_within_the_cutoff(comd, cuda, potential, crystal, lists):
    flags = f"{lammps_potential(potential)} {crystal} {cube(14)} -T 3000 -D 2 -N 40 -n 10"
    assert comd(f"{flags} --gpu-lists {lists}", backend=cuda).rows == comd(flags).rows


def test_a_cuda_rank_changes_its_kind_of_list_as_atoms_come_and_go(comd, cuda):
    # Each rank starts with the fewest atoms that get half lists.
    flags = f"{lammps_potential('Cu_mishin1.eam.alloy')} -x 50 -y 50 -z 20 -T 6000 -D 2 -N 60 -n 30"
    run = comd(f"{flags} -i 2", backend=cuda, ranks=2)
    assert 0 < run.results["gpu_half_list_builds"] < run.results["list_builds"]
    assert run.rows == comd(flags).rows


def test_a_cuda_frame_takes_a_stress_pass_that_the_tiles_were_not_sized_for(comd, cuda):
    flags = f"{cube(24)} -r 0.1 -N 2"
    assert comd(f"{flags} {HALF} --dump gpu.xyz", backend=cuda).results["gpu_half_list_builds"] > 0
    comd(f"{flags} --dump cpu.xyz")
    gpu, cpu = ((comd.folder / name).read_text().splitlines() for name in ("gpu.xyz", "cpu.xyz"))
    assert gpu == cpu

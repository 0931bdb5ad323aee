"""One checksum, whatever the machine, the compiler and the way the work is shared out."""

import pytest
from driver import CORES, cube

# Hot and long enough for a difference in the last bit of one force to reach every atom.
MELT = f"{cube(6)} -T 6000 -D 2 -N 3000"
POTENTIALS = {"funcfl": "-e", "setfl": "-e -t setfl", "lj": ""}
CHECKSUMS = {"funcfl": "43a14502e215c874", "setfl": "3e548766b3fb071d", "lj": "9945ea8bfa9496b3"}
LAYOUTS = [  # ranks, threads, flags
    (1, 7, "--mpi-self-halo"),
    (2, 6, "-k 2 -S 0.3"),
    (3, 5, "-j 3 -n 7"),
    (4, 4, "-i 2 -k 2 -a 0"),
    (5, 3, "-i 5 -n 3000"),
    (6, 2, "-j 2 -k 3 -S 0.06 --mpi-self-halo"),
    (7, 1, ""),
    (8, 1, "-i 2 -j 2 -k 2"),
]

each_potential = pytest.mark.parametrize("potential", POTENTIALS)


def melt(comd, potential, flags="", **how):
    run = comd(f"{POTENTIALS[potential]} {MELT} {flags}", **how)
    assert run.results["verdict"] == "PASS"
    assert run.results["list_builds"] > 100
    assert run.hardware["ranks"] == how.get("ranks", 1)
    if run.hardware["ranks"] > 1:
        assert run.results["migrations"] > 0
    return run


@each_potential
@pytest.mark.parametrize(("ranks", "threads", "flags"), LAYOUTS)
@pytest.mark.long
def test_ranks_threads_and_settings(comd, potential, ranks, threads, flags):
    if potential != "funcfl" and CORES < 4:
        pytest.skip("slow on under 4 cores, where the relay stands in for it")
    run = melt(comd, potential, flags, ranks=ranks, threads=threads)
    assert run.hardware["threads"] == threads
    assert run.checksum == CHECKSUMS[potential]


@pytest.mark.parametrize("potential", ["setfl", "lj"])
@pytest.mark.long
def test_relay_in_which_each_layout_runs_a_part(comd, potential):
    start = f"{POTENTIALS[potential]} {MELT}"
    migrations = 0
    for ranks, threads, flags in LAYOUTS:
        part = f"{start} -N {3000 // len(LAYOUTS)} {flags} --checkpoint state"
        run = comd(part, ranks=ranks, threads=threads)
        assert run.results["list_builds"] > 10
        migrations += run.results["migrations"]
        start = "--restart state"
    assert migrations > 0
    assert run.checksum == CHECKSUMS[potential]


@each_potential
@pytest.mark.long
def test_simd_targets(comd, potential, simd):
    run = melt(comd, potential, f"--simd {simd}", threads=2)
    assert simd in run.hardware["device"]
    assert run.checksum == CHECKSUMS[potential]


def test_every_row_repeats(comd):
    first, second = (comd(f"-e {MELT} -N 200", threads=2) for _ in range(2))
    assert first.rows == second.rows
    assert len(set(first.column("checksum"))) == 21


@each_potential
@pytest.mark.parametrize(
    ("ranks", "flags"),
    [(1, ""), (1, "-S 0.3 -n 7 --mpi-self-halo"), (2, "-k 2 -a 0"), (4, "-i 2 -j 2")],
)
@pytest.mark.parametrize("lists", ["half", "full"])
def test_cuda(comd, cuda, potential, ranks, flags, lists):
    run = melt(comd, potential, f"{flags} --gpu-lists {lists}", backend=cuda, ranks=ranks)
    assert run.hardware["backend"] == "cuda"
    assert run.checksum == CHECKSUMS[potential]


def test_without_a_skin_lists_are_built_at_every_step(comd, backend):
    flags = f"-e {cube(4)} -T 6000 -D 2 -N 50"
    run = comd(f"{flags} -S 0", backend=backend)
    assert run.results["list_builds"] == 51
    assert run.checksum == comd(flags).checksum

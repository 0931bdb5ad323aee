"""The program with the one-rank stand-in, as the preset `serial` builds it."""

import pytest
from driver import PROGRAM, cube

NAME = "comd_without_mpi"
FLAGS = f"-e {cube(4)} -T 4000 -D 2 --thermostat langevin"

pytestmark = pytest.mark.skipif(
    not PROGRAM.with_name(NAME).exists(), reason="this build has no MPI to compare with"
)


@pytest.mark.parametrize("halo", ["", "--mpi-self-halo"])
def test_it_gives_the_same_bits_and_files(comd, backend, halo):
    alone = comd(f"{FLAGS} {halo} --dump alone.xyz", name=NAME, backend=backend)
    assert alone.rows == comd(f"{FLAGS} --dump ranks.xyz", ranks=2).rows
    assert (comd.folder / "alone.xyz").read_text() == (comd.folder / "ranks.xyz").read_text()


def test_checkpoints_pass_both_ways(comd):
    comd(f"{FLAGS} -N 30 --checkpoint state", ranks=2)
    comd("--restart state -N 30 --checkpoint state", name=NAME)
    assert comd("--restart state -N 40", ranks=3).checksum == comd(FLAGS).checksum


def test_it_calls_no_mpi():
    assert b"MPI_Init" in PROGRAM.read_bytes()
    assert b"MPI_Init" not in PROGRAM.with_name(NAME).read_bytes()

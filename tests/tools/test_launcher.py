"""The harness gives Open MPI's flags to Open MPI only."""

import pytest

from comd_tools.launch import Launcher, Layout


@pytest.mark.parametrize(
    ("version", "threads", "flags"),
    [
        ("Report bugs to https://www.open-mpi.org/", 1, ["--oversubscribe"]),
        ("Report bugs to https://www.open-mpi.org/", 2, ["--oversubscribe", "--bind-to", "none"]),
        ("HYDRA build details:", 2, []),
    ],
)
def test_flags_suit_the_mpi(tmp_path, version, threads, flags):
    mpirun = tmp_path / "mpirun"
    mpirun.write_text(f"#!/bin/sh\necho '{version}'\n")
    mpirun.chmod(0o755)
    launcher = Launcher(None, (str(mpirun), "--oversubscribe"))
    assert launcher.words(Layout(4, threads)) == [str(mpirun), *flags, "-n", "4"]

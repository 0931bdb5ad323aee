"""Fixtures for tests of the built program.

COMD_PROGRAM        the executable (default build/bin/CoMD)
COMD_MPI=0          that executable was built without MPI
COMD_REQUIRE_GPU=1  fail the cuda cases, rather than skip them, if no GPU is usable
LAMMPS_POTENTIALS   the potentials folder of lammps-data

Every test that needs a GPU has "cuda" in its name, for `pytest -k`.
"""

import os

import pytest

pytest.register_assert_rewrite("driver")

from driver import Program  # noqa: E402


@pytest.fixture
def comd(tmp_path):
    return Program(tmp_path)


@pytest.fixture(scope="session")
def cuda(tmp_path_factory):
    """The name of the GPU back end, if it can run."""
    plan = Program(tmp_path_factory.mktemp("probe")).attempt("--plan", backend="cuda")
    if plan.status != 0:
        give_up = pytest.fail if os.environ.get("COMD_REQUIRE_GPU") == "1" else pytest.skip
        give_up(f"no usable GPU: {plan.stderr.strip()}")
    return "cuda"


@pytest.fixture(params=["openmp", "cuda"])
def backend(request):
    return request.getfixturevalue("cuda") if request.param == "cuda" else "openmp"


@pytest.fixture(params=["avx512", "avx2", "portable"])
def simd(request, comd):
    """Each SIMD target that this processor has."""
    if "this processor runs only" in comd.attempt(f"--plan --simd {request.param}").stderr:
        pytest.skip(f"this processor lacks {request.param}")
    return request.param


@pytest.fixture
def ase_io():
    return pytest.importorskip("ase.io", reason="ASE is not installed")

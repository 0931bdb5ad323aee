import pytest
from driver import cube
from samples import assert_close, read_cases

CASES = read_cases("comd-cases.csv")
MIXED = "--precision mixed"
MELT = f"{cube(5)} -T 6000 -D 2 -N 300 {MIXED}"


@pytest.mark.parametrize("case", CASES, ids=str)
@pytest.mark.long
def test_every_reference_case_runs(comd, case):
    run = comd(f"{case.flags} {MIXED}", **case.launch)
    assert run.report["options"]["precision"] == "mixed"
    assert run.rows[-1]["step"] == case.rows[-1]["step"]
    assert_close(run.results["final_energy"], case.rows[-1]["total"], 1e-5)


@pytest.mark.parametrize("case", CASES[::8], ids=str)
def test_reference_cases_on_cuda_equal_openmp(comd, cuda, case):
    flags = f"{case.flags} {MIXED}"
    assert comd(flags, backend=cuda, **case.launch).rows == comd(flags, **case.launch).rows


@pytest.mark.long
def test_default_run_stays_close_to_double(comd):
    [double] = [case for case in CASES if case.args == f"-e {cube(20)}"]
    run = comd(f"-e {MIXED}", threads=None)
    assert_close(run.column("total_energy"), [row["total"] for row in double.rows], 2e-6)
    assert run.results["verdict"] == "PASS"


def test_cuda_equals_openmp_on_32000_atoms(comd, cuda):
    flags = f"-e {cube(20)} {MIXED}"
    assert comd(flags, backend=cuda).checksum == comd(flags, threads=None).checksum


@pytest.mark.parametrize("potential", ["-e", ""])
def test_ranks_give_one_checksum(comd, backend, potential):
    run = comd(f"{potential} {MELT} -i 2 -j 2", backend=backend, ranks=4)
    assert run.results["migrations"] > 0
    assert run.checksum == comd(f"{potential} {MELT}").checksum


@pytest.mark.parametrize("potential", ["-e", ""])
@pytest.mark.long
def test_simd_targets_give_one_checksum(comd, simd, potential):
    flags = f"{potential} {MELT}"
    assert comd(f"{flags} --simd {simd}", threads=3).checksum == comd(flags).checksum


def test_double_is_the_default_and_mixed_differs_from_it(comd):
    flags = f"-e {cube(3)}"
    assert (
        comd(flags).checksum
        == comd(f"{flags} --precision double").checksum
        != comd(f"{flags} {MIXED}").checksum
    )

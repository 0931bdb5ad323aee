"""comd-validate compare, on a mock program."""

import pytest


@pytest.fixture
def compare(validate, mock_options):
    return lambda *words, **settings: validate(
        "compare", "--size", "3", *mock_options, *words, **settings
    )


def test_a_missing_gpu_is_skipped_unless_it_was_asked_for(compare):
    result = compare()
    assert (result.returncode, result.verdicts) == (0, ["PASS"] * 4 + ["SKIP"])
    result = compare("--backends", "cuda", "--grids", "1x1x1", "--minutes", "5")
    assert (result.returncode, result.verdicts) == (1, ["FAIL"])
    assert "no GPU" in result.reasons[0]


def test_a_gpu_is_used_where_there_is_one(compare):
    result = compare("--grids", "1x1x1", "--threads", "1", faults="all=gpu")
    assert [case["name"] for case in result.cases] == ["openmp-1x1x1-t1.1", "cuda-1x1x1.1"]


def test_a_mismatch_is_traced_to_its_step_and_atom(compare):
    result = compare("--backends", "openmp", "--threads", "1", faults="ranks2=diverge")
    assert (result.returncode, result.verdicts) == (1, ["PASS", "FAIL"])
    assert "step is 37, where 1 atom(s) differ in momentum, force: id 11" in result.reasons[1]


def test_a_mismatch_that_does_not_recur_still_fails(compare):
    result = compare("--backends", "openmp", "--grids", "1x1x1", faults="threads2=once")
    assert result.verdicts == ["PASS", "FAIL"]
    assert "by step 40; it did not recur" in result.reasons[1]


def test_it_carries_on_past_a_crash_of_the_first_run(compare):
    result = compare("--backends", "openmp", faults="threads1=crash")
    assert result.verdicts == ["FAIL", "PASS", "FAIL", "PASS"]


@pytest.mark.parametrize(("words", "runs"), [([], 2), (["--repeat", "3"], 3)])
def test_a_lone_variant_is_compared_with_its_repeats(compare, words, runs):
    result = compare("--backends", "openmp", "--grids", "1x1x1", "--threads", "1", *words)
    assert result.verdicts == ["PASS"] * runs


def test_a_launcher_that_starts_too_few_ranks_is_noticed(compare):
    result = compare("--backends", "openmp", "--threads", "1", "--launcher", "env OTHER={ranks}")
    assert result.reasons[1] == "ran on 1 of 2 ranks"


ONE_RANK = ("--backends", "openmp", "--grids", "1x1x1")


@pytest.mark.parametrize(
    ("words", "fault", "reason"),
    [
        ([], "diverge", "the reference checksum is 7202d271de861e1f"),
        (["--", "--strict", "-n", "5"], "wrong", "2.0e-05 eV/atom from the reference"),
        (["--", "-x", "9"], "wrong", "from the bundled sizes"),
        ([], "garbled", "no readable --json report"),
    ],
)
def test_a_result_that_is_wrong_every_time_fails(compare, words, fault, reason):
    result = compare(*ONE_RANK, *words, faults=f"all={fault}")
    assert (result.returncode, result.verdicts) == (1, ["FAIL", "FAIL"])
    assert reason in result.reasons[1]


@pytest.mark.parametrize("words", [["--no-reference"], ["--", "--seed", "7"]])
def test_without_a_figure_equal_bits_suffice(compare, words):
    assert compare(*ONE_RANK, *words, faults="all=diverge").verdicts == ["PASS", "PASS"]


def test_a_wrong_first_run_is_blamed_and_traced_though_it_failed_itself(compare):
    result = compare(*ONE_RANK, faults="threads1=diverge all=self-check")
    assert result.verdicts == ["FAIL", "PASS"]
    assert "the first differing step is 37" in result.reasons[0]

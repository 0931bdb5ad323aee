"""comd-validate logs."""

import pytest


def comd_log(n=10, final="-3.460530357326", eam=1, ending="no atoms lost"):
    return f"""Command Line Parameters:
  doeam: {eam}
  nx: {n}
  ny: {n}
  nz: {n}
  Initial Temperature: 600 K
Simulation Validation:
  Initial energy  : -3.460523233086
  Final energy    : {final}
  Final atom count : {4 * n**3}, {ending}
"""


@pytest.fixture
def judge_text(validate, work):
    def run(text, *words):
        (work / "input").write_bytes(text.encode() if isinstance(text, str) else text)
        return validate("logs", "input", *words)

    return run


@pytest.mark.parametrize("words", [[], ["--no-reference"]])
def test_the_p100_sweep(validate, root, words):
    result = validate("logs", root / "tests/data/p100-sweep.csv", *words)
    assert result.returncode == 1
    assert [case["n"] for case in result.cases if case["verdict"] == "PASS"] == list(range(35, 52))
    assert result.verdicts.count("FAIL") == 44
    fast = [case["n"] for case in result.cases if "too good" in case["reason"]]
    assert fast == list(range(52, 64))


def test_the_wrong_sizes_of_the_p100_sweep_form_no_group(judge_text, root):
    lines = (root / "tests/data/p100-sweep.csv").read_text().splitlines()
    wrong = [line for line in lines if line.partition(",")[0] not in map(str, range(35, 52))]
    assert judge_text("\n".join(wrong), "--no-reference").verdicts == ["FAIL"] * 44


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (comd_log(final="-nan"), "nan"),
        (comd_log(final="-3.335415333810"), "drifted"),
        (comd_log(final="-3.460530359326"), "from the reference"),
        (comd_log(ending="3 atoms lost"), "3 atoms lost"),
        (comd_log(eam=0), "no reference applies"),
        (comd_log().partition("Simulation")[0], "no final energy"),
        (comd_log() + "  Verdict         : FAIL\n    - step 5: a NaN\n", "step 5: a NaN"),
        ("Final energy : -3.460530357326", "gives the size"),
        ("n,final_energy\n10,-3.46053", "rounded"),
        ("n,final_energy\n10,", "no final energy"),
        ("", "not a CoMD log"),
    ],
)
def test_failures_give_their_cause(judge_text, text, reason):
    result = judge_text(text)
    assert (result.returncode, result.verdicts) == (1, ["FAIL"])
    assert reason in result.reasons[0]


@pytest.mark.parametrize(
    "text",
    [
        comd_log() + comd_log(13, "-3.460530141770"),
        "".join(
            f"0: {line}\n" for line in (comd_log() + comd_log(13, "-3.460530141770")).split("\n")
        ),
        "run2/eam.n10.log:  Final energy    : -3.460530357326\n"
        "n8/p100_n13.log:57:  Final energy : -3.460530141770\n",
        "10.log: Final energy : -3.460530357326\r\n13.log: Final energy : -3.460530141770",
        "\ufeffn,final_energy\r\n13,-3.460530141770\r\n\r\n10,-3.460530357326\r\n,\r\n",
        'My sweep\n\n"Final Energy";"N"\n"-3,460530357326";10\n-3,460530142;13\n',
    ],
)
def test_forms_of_the_same_results(judge_text, text):
    result = judge_text(text)
    assert [(case["n"], case["verdict"]) for case in result.cases] == [(10, "PASS"), (13, "PASS")]
    assert result.returncode == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("n,final_energy\n4,-3.46\n5,oops", "line 3: final_energy is 'oops'"),
        ("n,final_energy\n4,-3,46", "line 2: 3 values for 2 columns"),
        ("n,final_energy\n4.5,-3.46", "line 2: n is 4.5"),
        ("n,final_energy\n", "no rows"),
        ("n,final_energy\n1e300,-3.46", "line 2: n is 1e300"),
        pytest.param("n,final_energy\n4," + "1" * 200_000, "as CSV", id="long cell"),
        ('{"cases": []}', "it lacks 'options'"),
        pytest.param('{"rows":' * 100_000, "nested too deeply", id="deep JSON"),
        ("eam.log: Final energy : -3.46", "line 1: no size in the name"),
        ("Final energy : -3.46\nFinal energy : -3.47", "grep -H"),
        ("n,final_energy\n4,-3.46".encode("utf-16"), "not UTF-8"),
    ],
)
def test_unusable_files_are_refused(judge_text, text, message):
    result = judge_text(text)
    assert result.returncode == 2
    assert message in result.stderr


def test_an_output_may_not_replace_an_input(judge_text, work):
    assert judge_text(comd_log(), "--junit", "./input").returncode == 2
    assert (work / "input").read_text() == comd_log()


def test_the_plot_marks_passes_and_failures(validate, root, work):
    validate("logs", root / "tests/data/p100-sweep.csv", "--plot", "sweep.svg")
    assert "17 PASS, 44 FAIL" in (work / "sweep.svg").read_text()

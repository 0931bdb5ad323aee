"""comd-bench compare, on reports with given rates."""

import json
from pathlib import Path

import pytest

from comd_tools.bench.intervals import margin, ratio_interval

REPORT = Path(__file__).with_name("data") / "default.json"
STEADY = [100, 101, 99, 100.5, 99.5]


@pytest.fixture
def save(work):
    def write(folder, rates, **changes):
        (work / folder).mkdir(exist_ok=True)
        for rate in rates:
            report = json.loads(REPORT.read_text())
            report["results"]["atoms_per_us"] = rate
            for section, values in changes.items():
                report[section] = report.get(section, {}) | values
            count = len(list((work / folder).iterdir()))
            (work / folder / f"{count}.json").write_text(json.dumps(report))

    return write


@pytest.fixture
def compare(tool):
    def run(*words):
        result = tool("comd-bench", "compare", *(words or ("old", "new")), "--json", "out.json")
        rows = result.report["comparison"] if result.report else []
        result.outcome = result.returncode, [row["verdict"] for row in rows]
        return result

    return run


@pytest.mark.parametrize(
    ("rates", "status", "verdict"),
    [
        (STEADY, 0, "same"),
        ([90, 91, 89], 1, "SLOWER"),
        ([80], 1, "SLOWER"),
        ([70, 110, 90], 0, "same"),  # too noisy to tell
        ([98.5, 98.6, 98.4], 0, "same"),  # within the tolerance
        ([120, 121, 119], 0, "faster"),
    ],
)
def test_only_a_real_slowdown_fails(save, compare, rates, status, verdict):
    save("old", STEADY)
    save("new", rates)
    assert compare().outcome == (status, [verdict])
    assert compare("old", "new", "--tolerance", "50").returncode == 0


def test_single_runs_cannot_show_a_slowdown(save, compare):
    save("old", [100, 50])
    assert compare("old/0.json", "old/1.json").outcome == (0, ["same bits; speed needs repeats"])


@pytest.mark.parametrize(
    ("results", "verdict"),
    [({"checksum": "0" * 16}, "OTHER BITS"), ({"verdict": "FAIL", "checksum": None}, "FAILED")],
)
def test_one_bad_run_fails(save, compare, results, verdict):
    save("old", STEADY)
    save("new", STEADY)
    save("new", [100], results=results)
    assert compare().outcome == (1, [verdict])


def test_what_differs_is_listed(save, compare):
    save("old", STEADY, build={"compiler": "GNU 12", "mpi": "A"})
    save("new", STEADY, build={"compiler": "GNU 14", "mpi": "A"}, hardware={"ranks": 8})
    result = compare()
    assert [tuple(row.values()) for row in result.report["differences"]] == [
        ("build.compiler", "GNU 12", "GNU 14"),
        ("hardware.ranks", "1", "8"),
    ]
    assert result.outcome == (0, ["same"])


def test_jobs_and_layouts_are_kept_apart(save, compare):
    for side in ("old", "new"):
        save(side, STEADY)
    save("old", [800, 801], hardware={"ranks": 8})
    save("new", [600, 601], hardware={"ranks": 8})
    save("new", [5], options={"temperature": 900}, results={"checksum": "1" * 16})
    assert compare().outcome == (1, ["same", "SLOWER", "only new"])


def test_sets_that_cannot_be_compared_are_refused(save, compare, work):
    save("old", STEADY)
    save("new", STEADY, options={"temperature": 900})
    assert "no job in common" in compare().stderr
    for text in ("[1]", "7", '{"command": "gpu"}', "rates"):
        (work / "bad.json").write_text(text)
        assert compare("old", "bad.json").returncode == 2


def test_the_files_of_comd_bench(tool, mock_options, compare):
    for name, faults in (("a.json", ""), ("b.json", "ranks2=diverge")):
        words = ["weak", "--workload", "lj:3", "--repeat", "2", "--json", name, *mock_options]
        tool("comd-bench", *words, faults=faults)
    assert compare("a.json", "b.json").outcome == (1, ["same", "OTHER BITS"])


def test_intervals_by_hand():
    # The logarithms are -1, 0 and 1: a standard deviation of 1, with 2 degrees of freedom.
    rates = [0.3678794412, 1, 2.7182818285]
    assert margin(rates) == pytest.approx(4.303 / 3**0.5)
    assert ratio_interval(rates, rates)[1] == pytest.approx(rates[2] ** (2.776 * (2 / 3) ** 0.5))

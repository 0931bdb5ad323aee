"""The tools read what the built program really prints and writes."""

import shlex
import shutil

import pytest


@pytest.fixture(autouse=True)
def _built_program(root, monkeypatch):
    if not (root / "build/bin/CoMD").exists():
        pytest.skip("needs build/bin/CoMD")
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    monkeypatch.setenv("OMPI_ALLOW_RUN_AS_ROOT", "1")
    monkeypatch.setenv("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1")


def test_logs_reads_the_settings_of_each_run_in_one_file(validate, root, work):
    # Without the rate lines, how busy the machine is cannot change a verdict.
    program = ["sh", "-c", '"$0" "$@" | grep -v rate:', str(root / "build/bin/CoMD")]
    sweep = ["sweep", "--program", shlex.join(program), "--sizes"]
    cases = validate(*sweep, "1,4", "--logs", "cold").cases
    cases += validate(*sweep, "3:5", "--logs", "hot", "--", "-T", "900").cases
    assert [case["verdict"] for case in cases] == ["PASS"] * 5
    (work / "job.out").write_text("".join(log.read_text() for log in work.glob("*/*.log")))
    again = validate("logs", "job.out").cases
    assert {(case["n"], case["reason"]) for case in again} == {
        (case["n"], case["reason"]) for case in cases
    }


@pytest.mark.skipif(not shutil.which("mpirun"), reason="needs mpirun")
def test_compare_under_its_default_launcher(validate):
    words = ["--size", "3", "--backends", "openmp", "--grids", "1x1x1,2x2x1", "--threads", "2"]
    assert validate("compare", *words).verdicts == ["PASS", "PASS"]


def test_a_benchmark_report_can_be_plotted(tool, work):
    words = ["--workload", "solid:3", "--counts", "1", "--repeat", "1", "--logs", "logs"]
    assert tool("comd-bench", "strong", *words).returncode == 0
    assert tool("comd-plot", "logs/solid-3.ranks-1.1.json", "-o", "run.svg").returncode == 0
    assert "pressure" in (work / "run.svg").read_text()

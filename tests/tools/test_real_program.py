"""The tools read what the built program really prints and writes."""

import json
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from comd_tools.validate.log_files import read_cases
from comd_tools.validate.reference import BUNDLED


@pytest.fixture
def comd(root, monkeypatch):
    program = Path(os.environ.get("COMD_PROGRAM", root / "build/bin/CoMD")).absolute()
    if not program.exists():
        pytest.skip(f"needs {program}")
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    monkeypatch.setenv("OMPI_ALLOW_RUN_AS_ROOT", "1")
    monkeypatch.setenv("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1")
    return str(program)


def test_logs_reads_the_settings_of_each_run_in_one_file(validate, comd, work):
    # Without the rate lines, how busy the machine is cannot change a verdict.
    program = ["sh", "-c", '"$0" "$@" | grep -v rate:', comd]
    sweep = ["sweep", "--program", shlex.join(program), "--sizes"]
    cases = validate(*sweep, "1,4", "--logs", "cold").cases
    cases += validate(*sweep, "3:5", "--logs", "hot", "--", "-T", "900").cases
    assert [case["verdict"] for case in cases] == ["PASS"] * 5
    (work / "job.out").write_text("".join(log.read_text() for log in work.glob("*/*.log")))
    again = validate("logs", "job.out").cases
    assert {(case["n"], case["reason"]) for case in again} == {
        (case["n"], case["reason"]) for case in cases
    }


def test_logs_and_reports_show_a_vacuum_and_a_lattice(comd, work):
    runs = ["-x 2 -y 2 -z 2 --vacuum 10", "-x 3 -y 2 -z 2 --lattice hcp -l 2.556"]
    for flags, changes in zip(runs, [{"vacuum"}, {"lattice", "lat"}], strict=True):
        command = [comd, "-e", *flags.split(), "--json", "run.json"]
        (work / "run.log").write_bytes(subprocess.check_output(command, cwd=work))
        for name in ("run.log", "run.json"):
            (case,) = read_cases(work / name, frozenset())
            assert (case.verdict, dict(case.physics).keys()) == ("PASS", changes)


def test_the_reference_is_regenerated_as_it_is(tool, comd, work):
    tool("comd-validate", "reference", "--sizes", "2", "--program", comd, "--output", "new.csv")
    assert (work / "new.csv").read_text() == BUNDLED.read_text()


@pytest.mark.skipif(not shutil.which("mpirun"), reason="needs mpirun")
def test_compare_under_its_default_launcher(validate, comd):
    words = ["--size", "3", "--backends", "openmp", "--grids", "1x1x1,2x2x1", "--threads", "2"]
    assert validate("compare", "--program", comd, *words).verdicts == ["PASS", "PASS"]


def test_a_benchmark_report_can_be_plotted(tool, comd, work):
    words = ["--workload", "solid:3", "--counts", "1", "--repeat", "1", "--logs", "logs"]
    assert tool("comd-bench", "strong", "--program", comd, *words).returncode == 0
    assert tool("comd-plot", "logs/solid-3.ranks-1.1.json", "-o", "run.svg").returncode == 0
    assert "pressure" in (work / "run.svg").read_text()


OTHER_JOBS = ["--periodic xy", "--minimize", "--strain-rate z=0.05", "--pressure 0", "--freeze z<1"]


@pytest.mark.parametrize("flags", OTHER_JOBS)
@pytest.mark.parametrize("stated", [True, False])
def test_another_job_is_not_taken_for_the_default_one(validate, comd, work, flags, stated):
    """Release 2.1.0 did not state it."""
    command = [comd, "-e", "-x4", "-y4", "-z4", *flags.split(), "--json", "run.json"]
    log = subprocess.check_output(command, cwd=work, text=True)
    report = json.loads((work / "run.json").read_text())
    if not stated:
        log = re.sub(r"  Job +: .*\n", "", log)
        del report["job"]
    (work / "run.log").write_text(log)
    (work / "run.json").write_text(json.dumps(report))
    for name in ("run.log", "run.json"):
        assert validate("logs", name).verdicts == ["PASS"]


@pytest.mark.parametrize("flags", OTHER_JOBS)
def test_nor_is_a_sweep_of_it(validate, comd, flags):
    program = shlex.join(["sh", "-c", '"$0" "$@" | grep -v rate:', comd])
    result = validate("sweep", "--program", program, "--sizes", "2:5", "--", *flags.split())
    assert result.verdicts == ["PASS"] * 4


def test_a_setting_that_the_harness_has_never_heard_of_makes_another_job(validate, comd, work):
    log = subprocess.check_output([comd, "-e", "-x4", "-y4", "-z4", "-T900"], cwd=work, text=True)
    for job, verdict in (("{}", "FAIL"), ('{"magnetism":"on"}', "PASS")):
        (work / "run.log").write_text(re.sub(r"(  Job +: ).*", rf"\1{job}", log))
        assert validate("logs", "run.log").verdicts == [verdict]

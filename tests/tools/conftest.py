import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture
def root():
    return ROOT


@pytest.fixture
def mock_program():
    return shlex.join([sys.executable, "-S", str(Path(__file__).with_name("mock_comd.py"))])


@pytest.fixture
def mock_options(mock_program):
    return ["--program", mock_program, "--launcher", "env MOCK_RANKS={ranks}"]


@pytest.fixture
def work(tmp_path):
    """The folder in which the tools run."""
    folder = tmp_path / "my work"
    folder.mkdir()
    return folder


@pytest.fixture
def tool(work):
    """Runs a tool as a user would. The result has `report` if `--json out.json` was written."""

    def run(name, *words, faults="", folder=ROOT / "scripts"):
        report = work / "out.json"
        report.unlink(missing_ok=True)
        result = subprocess.run(
            [sys.executable, folder / name, *words],
            cwd=work,
            env={**os.environ, "MOCK_FAULTS": faults},
            capture_output=True,
            text=True,
            timeout=60,
        )
        assert "Traceback" not in result.stderr
        result.report = json.loads(report.read_text()) if report.exists() else None
        return result

    return run


@pytest.fixture
def validate(tool):
    """Runs comd-validate. The result has `cases`, `verdicts` and `reasons`."""

    def run(command, *words, **settings):
        result = tool("comd-validate", command, "--json", "out.json", *words, **settings)
        result.cases = result.report["cases"] if result.report else []
        result.verdicts = [case["verdict"] for case in result.cases]
        result.reasons = [case["reason"] for case in result.cases]
        return result

    return run

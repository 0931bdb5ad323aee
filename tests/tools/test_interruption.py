"""A tool that is told to stop ends its run and reports what it has."""

import json
import os
import shlex
import signal
import subprocess
import sys
import time

import pytest

SWEEP = ["comd-validate", "sweep", "--sizes", "3:5", "--json", "out.json"]


@pytest.fixture
def interrupt(root, work, mock_program):
    """Sends the signals to a tool once the mock hangs."""

    def run(words, faults, signals):
        options = ["--program", mock_program, "--logs", "logs"]
        tool = subprocess.Popen(
            [sys.executable, root / "scripts" / words[0], *words[1:], *options],
            cwd=work,
            env={**os.environ, "MOCK_FAULTS": faults, "MOCK_PID": str(work / "pid")},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: [signal.signal(number, signal.SIG_DFL) for number in signals],
        )
        while not (work / "pid").is_symlink():
            assert tool.poll() is None
            time.sleep(0.01)
        for number in signals:
            tool.send_signal(number)
        table, errors = tool.communicate(timeout=60)
        assert "Traceback" not in errors
        with pytest.raises(ProcessLookupError):
            os.kill(int(str((work / "pid").readlink())), 0)
        assert not list(work.glob("logs/scratch-*"))
        return tool.returncode, table

    return run


@pytest.mark.parametrize("names", ["HUP", "INT QUIT TERM"])
def test_a_sweep_reports_the_sizes_so_far(interrupt, work, names):
    status, table = interrupt(SWEEP, "4=hang", [signal.Signals[f"SIG{n}"] for n in names.split()])
    assert (status, table.splitlines()[-1]) == (130, "1 PASS")
    assert [case["n"] for case in json.loads((work / "out.json").read_text())["cases"]] == [3]


def test_under_nohup_it_goes_on_after_a_hang_up(root, work, mock_program):
    program = shlex.join(["sh", "-c", f'kill -HUP $PPID; exec {mock_program} "$@"', "sh"])
    tool = ["nohup", sys.executable, root / "scripts/comd-validate", "sweep", "--sizes", "3"]
    assert (
        subprocess.run([*tool, "--program", program], cwd=work, capture_output=True).returncode == 0
    )


@pytest.mark.parametrize(
    ("command", "faults", "ending"),
    [
        ("comd-validate sweep --sizes 3", "3=hang", ""),
        ("comd-validate compare --size 3 --backends openmp", "threads2=hang", "1 PASS"),
        ("comd-validate reference --sizes 3:5 --output new.csv", "4=hang", "1 PASS"),
        ("comd-bench --workloads solid:3,lj:4,lj:5 --repeat 1", "all=gpu 4=hang", "interrupted"),
        ("comd-bench weak --workload solid:3 --by threads --counts 1,2,3", "6=hang", "interrupted"),
    ],
)
def test_every_command_prints_its_table_so_far(interrupt, work, command, faults, ending):
    status, table = interrupt(command.split(), faults, [signal.SIGINT])
    assert status == 130
    assert table.strip().endswith(ending)
    assert ("matches the reference" in table) == bool(ending)
    assert not (work / "new.csv").exists()

"""Starts the program as a user would, and gathers what it printed and reported."""

import json
import os
import re
import shlex
import subprocess
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "tests/data"
PROGRAM = Path(os.environ.get("COMD_PROGRAM", ROOT / "build/bin/CoMD")).absolute()
POTENTIALS = Path(os.environ.get("LAMMPS_POTENTIALS", "/usr/share/lammps/potentials")).absolute()
CORES = len(os.sched_getaffinity(0))
HAS_MPI = os.environ.get("COMD_MPI", "1") == "1"
HANG_SECONDS = 300
NO_GPU = {"CUDA_VISIBLE_DEVICES": ""}

# These let tests run as root and on few cores, and save a network probe at each start and a pause
# after each refusal.
OPEN_MPI = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
}


def cube(cells):
    return f"-x {cells} -y {cells} -z {cells}"


def quoted(path):
    return shlex.quote(str(path))


def lammps_potential(name):
    """The flags that load a file of lammps-data. Skips the test if the file is missing."""
    path = POTENTIALS / name
    if not path.exists():
        pytest.skip(f"{path} is missing: install lammps-data or set LAMMPS_POTENTIALS")
    return f"-e -p {quoted(path)}"


def mishin_copper():
    return f"{lammps_potential('Cu_mishin1.eam.alloy')} --convention lammps"


def fault_file(name):
    return f"--structure {quoted(DATA / 'faults' / name)}"


def fleet(faults="", gpus=0, **variables):
    """The keywords that run tests/fleet/main.cpp, with that many mock cards if any."""
    if not HAS_MPI:
        pytest.skip("this build has no MPI")
    if gpus:
        folders = [str(PROGRAM.parents[1] / "mock-driver"), os.environ.get("LD_LIBRARY_PATH", "")]
        variables |= {"FLEET_GPUS": str(gpus), "LD_LIBRARY_PATH": ":".join(filter(None, folders))}
    return {"name": "comd_fleet", "env": {"FLEET_FAULTS": faults, **variables}}


def environment(threads=1):
    """With `threads=None` the program chooses."""
    variables = {**OPEN_MPI, **os.environ, "OMP_WAIT_POLICY": "passive"}
    variables.pop("OMP_NUM_THREADS", None)
    return variables | ({"OMP_NUM_THREADS": str(threads)} if threads else {})


def table_rows(output):
    """The words of each row of the step table."""
    return [line.split() for line in re.findall(r"^ +\d+ +\d+\.\d\d .*$", output, re.MULTILINE)]


@dataclass
class Run:
    status: int
    stdout: str
    stderr: str
    report: dict | None

    @property
    def output(self):
        return self.stdout + self.stderr

    @property
    def rows(self):
        return self.report["rows"]

    @property
    def results(self):
        return self.report["results"]

    @property
    def hardware(self):
        return self.report["hardware"]

    @property
    def checksum(self):
        assert self.results["checksum"], self.output
        return self.results["checksum"]

    def column(self, name):
        return [row[name] for row in self.rows]

    def field(self, label):
        """What is printed after `label :`."""
        found = re.search(rf"^ +{re.escape(label)} +: (.*)$", self.stdout, re.MULTILINE)
        assert found, self.output
        return found[1]


class Job:
    """A run in the background."""

    def __init__(self, process, log):
        self.process = process
        self.log = log

    def wait_until(self, has_appeared, what):
        deadline = time.monotonic() + HANG_SECONDS
        while not has_appeared():
            assert self.process.poll() is None, self.log.read_text()
            assert time.monotonic() < deadline, f"no {what} appeared"
            time.sleep(0.01)

    def wait_for_row(self, step):
        self.wait_until(
            lambda: any(int(row[0]) >= step for row in table_rows(self.log.read_text())),
            f"row for step {step}",
        )

    def rank_ids(self, parent=None):
        """The process ids of the launcher's last descendants: MPICH's has a proxy between."""
        lists = Path(f"/proc/{parent or self.process.pid}/task").glob("*/children")
        children = [int(word) for path in lists for word in path.read_text().split()]
        return [rank for child in children for rank in self.rank_ids(child) or [child]]

    def finish(self):
        return Run(self.process.wait(HANG_SECONDS), self.log.read_text(), "", None)


class Program:
    """Runs in `folder`. Every method takes the flags as one string, and these keywords:

    backend   passed as --backend; None leaves the choice to the program
    ranks     start under mpirun with this many
    threads   OMP_NUM_THREADS; None leaves it unset
    name      another of the executable's names
    env       further environment variables
    prefix    words to put before the command
    """

    def __init__(self, folder):
        self.folder = folder
        self.report = folder / "report.json"

    def __call__(self, flags, **how):
        """A run that must end with status 0."""
        run = self.attempt(flags, **how)
        assert run.status == 0, run.output
        return run

    def attempt(self, flags, **how):
        done = subprocess.run(
            **self._launch(flags, **how), capture_output=True, text=True, timeout=HANG_SECONDS
        )
        report = json.loads(self.report.read_text()) if self.report.exists() else None
        return Run(done.returncode, done.stdout, done.stderr, report)

    def refusal(self, flags, **how):
        """The one message of a job that must be refused before its first step."""
        run = self.attempt(flags, **how)
        messages = re.findall(r"CoMD: error: (.*)", run.stderr)
        assert (run.status, len(messages)) == (2, 1), run.output
        assert table_rows(run.stdout) == []
        return messages[0]

    @contextmanager
    def background(self, flags, **how):
        log = self.folder / "job.log"
        with log.open("w") as file:
            process = subprocess.Popen(**self._launch(flags, **how), stdout=file, stderr=file)
        try:
            yield Job(process, log)
        finally:
            process.terminate()  # mpirun takes its ranks with it
            try:
                process.wait(10)
            except subprocess.TimeoutExpired:
                process.kill()

    def _launch(self, flags, backend="openmp", ranks=None, threads=1, name="", env=None, prefix=()):
        if ranks and not HAS_MPI:
            pytest.skip("this build has no MPI")
        self.report.unlink(missing_ok=True)
        words = [*prefix, *(["mpirun", "-np", str(ranks)] if ranks else [])]
        words += [PROGRAM.with_name(name) if name else PROGRAM, "--json", self.report.name]
        words += ["--backend", backend] if backend else []
        return {
            "args": words + shlex.split(flags),
            "cwd": self.folder,
            "env": environment(threads) | (env or {}),
            "stdin": subprocess.DEVNULL,
        }

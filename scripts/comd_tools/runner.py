"""Runs a command under a time limit and keeps its output in a log."""

import argparse
import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from . import interruption
from .errors import InputError
from .scratch import anchored, scratch_folder

# Time for a launcher to end its ranks, which are outside its process group.
_GRACE_SECONDS = 5
_COMPLAINT = re.compile(r"^.*(?:error|assert| fault|abort|^mpirun|not enough).*$", re.I | re.M)


@dataclass(frozen=True)
class Run:
    log: Path
    text: str  # stdout and stderr together
    seconds: float
    problem: str | None  # why the process did not end with status 0
    status: int | None = None


@dataclass(frozen=True)
class Runner:
    folder: Path
    timeout: float

    @staticmethod
    def from_arguments(arguments: argparse.Namespace) -> "Runner":
        folder = arguments.logs or Path("comd-logs")
        try:
            folder.mkdir(parents=True, exist_ok=True)
            if arguments.logs is None:
                prefix = time.strftime(f"{arguments.command}-%Y%m%d-%H%M%S-")
                folder = Path(tempfile.mkdtemp(prefix=prefix, dir=folder))
        except OSError as error:
            raise InputError(f"cannot keep logs in {folder} (see --logs): {error}") from error
        print(f"Logs are in {folder}", file=sys.stderr)
        return Runner(folder.resolve(), arguments.timeout)

    def run(
        self,
        name: str,
        command: Sequence[str],
        environment: Mapping[str, str] | None = None,
        inputs: Sequence[Path] = (),
    ) -> Run:
        log = self.folder / f"{name}.log"
        # Under the logs and not /tmp, which the other nodes of a cluster cannot see.
        with (
            scratch_folder(self.folder, inputs) as scratch,
            log.open("wb") as stream,
            ExitStack() as ending,
        ):
            start = time.perf_counter()
            with interruption.postponed():
                try:
                    process = subprocess.Popen(
                        [anchored(word) for word in command],
                        cwd=scratch,
                        env={**os.environ, **(environment or {})},
                        stdin=subprocess.DEVNULL,
                        stdout=stream,
                        stderr=subprocess.STDOUT,
                        start_new_session=True,
                    )
                except OSError as error:
                    return Run(log, "", 0, f"cannot start {command[0]}: {error.strerror}")
                ending.callback(_end, process)
            status = _wait(process, self.timeout)
            seconds = time.perf_counter() - start
        text = log.read_text(encoding="utf-8", errors="replace")
        return Run(log, text, seconds, self._problem(status, text), status)

    def _problem(self, status: int | None, text: str) -> str | None:
        if status == 0:
            return None
        if status is None:
            return f"timed out after {self.timeout:g} s"
        ending = f"exit status {status}" if status > 0 else f"killed: {signal.strsignal(-status)}"
        complaint = _COMPLAINT.search(text)
        return f"{ending} ({complaint[0].strip()[:200]})" if complaint else ending


def _wait(process: "subprocess.Popen[bytes]", timeout: float) -> int | None:
    """The exit status, or None after a time-out."""
    # Popen.wait(timeout) polls, which would add up to 50 ms to a measured time.
    waiter = threading.Thread(target=process.wait)
    waiter.start()
    deadline = time.monotonic() + timeout
    while waiter.is_alive() and time.monotonic() < deadline:
        waiter.join(0.1)  # a signal that lands on the waiter does not wake this thread
    return process.returncode


def _end(process: "subprocess.Popen[bytes]") -> None:
    """Leaves no process of the run behind."""
    with interruption.postponed():
        for request in (signal.SIGTERM, signal.SIGKILL):
            with suppress(ProcessLookupError):
                os.killpg(process.pid, request)
            with suppress(subprocess.TimeoutExpired):
                process.wait(_GRACE_SECONDS)

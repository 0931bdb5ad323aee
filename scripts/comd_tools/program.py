"""Runs our CoMD and reads the JSON report that it writes."""

import argparse
import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from .errors import RunError
from .launch import Launcher, Layout
from .locations import find_program
from .runner import Run, Runner


def box_flags(nx: int, ny: int, nz: int) -> list[str]:
    return ["-x", str(nx), "-y", str(ny), "-z", str(nz)]


@dataclass(frozen=True)
class Report:
    run: Run
    hardware: dict[str, Any]
    rows: list[dict[str, Any]]
    results: dict[str, Any]


@dataclass(frozen=True)
class Program:
    words: Sequence[str]
    launcher: Launcher
    runner: Runner

    @staticmethod
    def from_arguments(arguments: argparse.Namespace, default_launcher: Sequence[str]) -> "Program":
        return Program(
            arguments.program or find_program(),
            Launcher(arguments.launcher, default_launcher),
            Runner.from_arguments(arguments),
        )

    def run(self, name: str, layout: Layout, flags: Sequence[str]) -> Run:
        command = [*self.launcher.words(layout), *self.words, *flags]
        return self.runner.run(name, command, layout.environment)

    def report(self, name: str, layout: Layout, flags: Sequence[str]) -> Report:
        """Raises RunError unless the run ended well, on the ranks that were asked for."""
        path = self.runner.folder / f"{name}.json"
        path.unlink(missing_ok=True)  # an earlier run's report must not speak for this one
        run = self.run(name, layout, [*flags, "--json", str(path)])
        try:
            content = json.loads(path.read_bytes())
            report = Report(run, content["hardware"], content["rows"], content["results"])
        except (OSError, ValueError, KeyError) as error:
            raise RunError(run.problem or "the program wrote no readable --json report") from error
        if report.results["verdict"] == "FAIL":
            raise RunError("; ".join(["the program's verdict is FAIL", *report.results["reasons"]]))
        if run.problem:
            raise RunError(run.problem)
        # A launcher from another MPI library starts separate one-rank jobs without complaint.
        if report.hardware["ranks"] < layout.ranks:
            raise RunError(f"ran on {report.hardware['ranks']} of {layout.ranks} ranks")
        return report

"""Runs our CoMD and reads the JSON report that it writes."""

import argparse
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from .errors import RefusedError, RunError
from .json_report import parse_report
from .launch import Launcher, Layout
from .locations import find_program
from .runner import Run, Runner


def box_flags(nx: int, ny: int, nz: int) -> list[str]:
    return ["-x", str(nx), "-y", str(ny), "-z", str(nz)]


@dataclass(frozen=True)
class Report:
    flags: Sequence[str]
    run: Run
    hardware: dict[str, Any]
    rows: list[dict[str, Any]]
    results: dict[str, Any]
    problem: str | None  # why the results cannot be used
    build: dict[str, Any] | None = None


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
        report = self.any_report(name, layout, flags)
        if report.problem:
            raise RunError(report.problem)
        return report

    def any_report(self, name: str, layout: Layout, flags: Sequence[str]) -> Report:
        """Raises RunError only if there is none: the rows of a failed run show where it erred."""
        path = self.runner.folder / f"{name}.json"
        path.unlink(missing_ok=True)  # an earlier run's report must not speak for this one
        run = self.run(name, layout, [*flags, "--json", str(path)])
        try:
            content = parse_report(path.read_text(encoding="utf-8"))
        except (OSError, ValueError) as error:
            kind = RefusedError if run.status == 2 else RunError
            raise kind(run.problem or "the program wrote no readable --json report") from error
        hardware, results, problem = content["hardware"], content["results"], run.problem
        if results["verdict"] == "FAIL":
            problem = "; ".join(["the program's verdict is FAIL", *results["reasons"]])
        elif not math.isfinite(results["final_energy"]):
            problem = f"the final energy is {results['final_energy']}"
        # A launcher from another MPI library starts separate one-rank jobs without complaint.
        elif not problem and hardware["ranks"] < layout.ranks:
            problem = f"ran on {hardware['ranks']} of {layout.ranks} ranks"
        return Report(flags, run, hardware, content["rows"], results, problem, content.get("build"))

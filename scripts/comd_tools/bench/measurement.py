"""Turns repeated runs into one row of results."""

import itertools
import statistics
from argparse import Namespace
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from .. import interruption
from ..errors import RunError
from ..launch import Layout
from ..program import Program, Report
from ..reporting import progress
from .expectations import hold_to_figures

Item = TypeVar("Item")
Row = dict[str, Any]

DEFAULT_LAUNCHER = ("mpirun",)


def spread_over(count: int, by: str) -> Layout:
    return Layout(count, 1) if by == "ranks" else Layout(1, count)


def timed_run(program: Program, name: str, layout: Layout, flags: Sequence[str]) -> Report:
    report = program.report(name, layout, flags)
    if not (report.results["atoms_per_us"] or 0) > 0:
        raise RunError("the run has no rate, as it took no steps")
    progress(f"{name}: {report.results['atoms_per_us']:.2f} atoms/us")
    return report


def measure(
    arguments: Namespace, program: Program, name: str, layout: Layout, flags: Sequence[str]
) -> Row:
    turns = range(1, arguments.repeat + 1)
    return summarise(arguments, [timed_run(program, f"{name}.{i}", layout, flags) for i in turns])


def summarise(arguments: Namespace, reports: Sequence[Report]) -> Row:
    checksums = sorted({report.results["checksum"] for report in reports})
    if len(checksums) > 1:
        raise RunError(f"the repeats gave different checksums: {', '.join(checksums)}")
    rates = [report.results["atoms_per_us"] for report in reports]
    hardware, atoms = reports[0].hardware, reports[0].results["atoms"]
    memory = "backend_bytes" if hardware["backend"] == "cuda" else "peak_host_bytes"
    return {
        "hardware": hardware,
        "build": reports[0].build,
        "atoms": atoms,
        "atoms_per_us": statistics.median(rates),
        "rates": rates,
        "spread": (max(rates) - min(rates)) / statistics.median(rates),
        "bytes_per_atom": max(report.results[memory] for report in reports) / atoms,
        "process_seconds": statistics.median(report.run.seconds for report in reports),
        "checksum": checksums[0],
        "reference": None if arguments.no_reference else hold_to_figures(reports[0]),
    }


def until_interrupted(items: Iterable[Item]) -> Iterator[Item]:
    return itertools.takewhile(lambda _: not interruption.requested(), items)


@contextmanager
def noting_failure(*rows: Row) -> Iterator[None]:
    """A failed run costs only its own rows. So does an interrupted one, which must be the last."""
    try:
        yield
    except RunError as error:
        progress(f"{rows[0]['workload']}: {error}")
        for row in rows:
            row["failure"] = str(error)
    except KeyboardInterrupt:
        for row in rows:
            row["failure"] = "interrupted"

"""Reads a set of results: reports of CoMD --json or comd-bench --json, or a folder of them."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..json_report import parse_json, parse_report
from ..text_files import read_text
from ..validate.physics import Physics, crystal_of, physics_of_options, physics_of_report

# These change the speed, never the result.
_TUNING = ("print_rate", "skin", "overlap", "mpi_self_halo", "check")
_LAYOUT = ("hardware.backend", "hardware.ranks", "hardware.threads", "options.mpi_self_halo")


@dataclass(frozen=True)
class Measured:
    job: str  # equal jobs must give equal bits
    rates: list[float]
    checksum: str | None  # None if it failed
    facts: dict[str, str]  # of its build, hardware and tuning
    stated_job: str | None = None  # as the program itself has it

    @property
    def layout(self) -> str:
        backend, ranks, threads, self_halo = (self.facts.get(key, "?") for key in _LAYOUT)
        halo = f", {self.facts.get('hardware.halo')} halo" if self_halo == "True" else ""
        return f"{backend} {ranks}x{threads}{halo}"


def read_sets(paths: Sequence[Path]) -> list[list[Measured]]:
    """Runs go by the jobs that they state, unless some are too old to state one."""
    sets = [_read_set(path) for path in paths]
    if all(run.stated_job for runs in sets for run in runs):
        return [[replace(run, job=run.stated_job or run.job) for run in runs] for runs in sets]
    return sets


def _read_set(path: Path) -> list[Measured]:
    files = sorted(path.glob("*.json")) if path.is_dir() else [path]
    if not files:
        raise InputError(f"{path} holds no .json reports")
    return [measured for file in files for measured in _read_file(file)]


def _read_file(path: Path) -> list[Measured]:
    text = read_text(path)
    try:
        content = parse_json(text)
        if "screen" in content:
            raise InputError(f"{path} is the report of a screen, which comd-plot draws")
        if "command" in content:
            return list(_of_benchmark(content))
        return [_of_report(parse_report(text))]
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        reason = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise InputError(f"{path} is no report of CoMD or comd-bench: {reason}") from error


def _of_report(report: Mapping[str, Any]) -> Measured:
    options, results, rows = report["options"], report["results"], report["rows"]
    crystal = crystal_of(options["atoms_from"])
    size = "x".join(map(str, crystal.cells)) if crystal else f"{results['atoms']} atoms"
    changes = []
    if rows and rows[0]["step"] > 0:
        changes.append(f"from step {rows[0]['step']}")
    if results["verdict"] != "FAIL" and rows[-1]["step"] - rows[0]["step"] != options["steps"]:
        changes.append(f"stopped at step {rows[-1]['step']}")
    tuning = {key: options.get(key) for key in _TUNING}

    def label(physics: Physics) -> str:
        return " ".join([size, *(f"{name}={value}" for name, value in sorted(physics)), *changes])

    return Measured(
        label(physics_of_options(options)),
        _rates([] if results["atoms_per_us"] is None else [results["atoms_per_us"]]),
        None if results["verdict"] == "FAIL" else results["checksum"],
        _facts({**report, "options": tuning}),
        label(physics_of_report(report)) if "job" in report else None,
    )


def _of_benchmark(content: Mapping[str, Any]) -> Iterator[Measured]:
    for row in content["results"]:
        if "unavailable" in row:
            continue
        details = [f"{key}={row[key]}" for key in ("halo", "cores", "by", "count") if key in row]
        job = " ".join([content["command"], row["workload"], *details, *content["flags"]])
        if "failure" in row:
            yield Measured(job, [], None, {})
        else:
            yield Measured(job, _rates(row["rates"]), str(row["checksum"]), _facts(row))


def _rates(rates: list[float]) -> list[float]:
    if not all(0 < rate < math.inf for rate in rates):
        raise ValueError("a rate is not a number above zero")
    return rates


def _facts(content: Mapping[str, Any]) -> dict[str, str]:
    return {
        f"{section}.{key}": str(value)
        for section in ("build", "hardware", "options")
        for key, value in (content.get(section) or {}).items()
        if value is not None
    }

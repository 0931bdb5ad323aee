"""Reads a report of CoMD --json as a case."""

import math
from pathlib import Path

from ..errors import InputError
from ..json_report import parse_report
from .cases import Case, size_of_box
from .physics import Physics, combined, crystal_of, physics_of_report
from .soundness import Account, Row, examine

_ENERGIES = ("total_energy", "potential_energy", "kinetic_energy")


def report_case(path: Path, text: str, physics: Physics) -> Case:
    try:
        report = parse_report(text)
    except ValueError as error:
        raise InputError(f"{path} is not a report of CoMD --json: {error}") from error
    options, rows, results = report["options"], report["rows"], report["results"]
    crystal = crystal_of(options["atoms_from"])
    is_fcc = crystal and crystal.lattice == "fcc"
    n, atoms = size_of_box(crystal.cells) if crystal and is_fcc else (None, results["atoms"])
    case = Case(str(path), n, max(atoms, 0), combined(physics, physics_of_report(report)), log=path)
    case.rate, case.checksum = results["atoms_per_us"], results["checksum"]
    account = Account(
        results["initial_energy"],
        results["final_energy"],
        [
            Row(row["step"], *(math.nan if row[key] is None else row[key] for key in _ENERGIES))
            for row in rows
        ],
        [*(row["atoms"] for row in rows), results["atoms"]],
        results["verdict"],
        results["reasons"],
    )
    examine(case, account)
    return case

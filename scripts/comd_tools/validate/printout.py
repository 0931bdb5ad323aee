"""Reads what any CoMD variant prints, and notes what speaks against the run taken alone."""

import math
import re

from .cases import Case
from .physics import DEFAULT_STEPS, starts_at_random

# In eV/atom: several times the drift of a correct run of a hot melt at 2 fs.
_DRIFT_LIMIT = 1e-2

_ROW = re.compile(r"(\d+) +[\d.]+ +(-?\d+\.\d+) +(-?\d+\.\d+)(?: +[\d.]+){4}[ \t]*$", re.M)
_VERDICT = re.compile(r"Verdict\s+: (PASS|WARN|FAIL).*((?:\n.*?  - .*)*)")


def read_printout(case: Case, text: str, problem: str | None = None) -> None:
    """`problem` is how the process went wrong, where that is known."""
    if "Simulation too small" in text:
        case.skipped = "the program says: Simulation too small"
        return
    case.rate = _number(r"Average atom rate:\s+(\S+)", text)
    if checksum := re.search(r"State checksum\s+: ([0-9a-f]{16})", text):
        case.checksum = checksum[1]
    _read_step_table(case, text)

    if verdict := _VERDICT.search(text):
        reasons = [reason.strip() for reason in re.findall(r"  - (.*)", verdict[2])]
        findings = {"PASS": [], "WARN": case.warnings, "FAIL": case.failures}[verdict[1]]
        findings += [f"the program's verdict is {verdict[1]}", *reasons]
    if problem and not case.failures:
        case.failures.append(problem)
    record_energy(case, _number(r"Final energy\s*:\s*(\S+)", text))
    _check_atom_count(case, text)
    # A program with a verdict judges its own drift, and allows for a thermostat.
    initial = _number(r"Initial energy\s*:\s*([^\s,]+)", text)
    if not verdict and initial is not None and case.final_energy is not None:
        drift = case.final_energy - initial
        if not abs(drift) <= _DRIFT_LIMIT:
            case.failures.append(f"the energy drifted by {drift:.1e} eV/atom")


def record_energy(case: Case, energy: float | None) -> None:
    if energy is None:
        case.failures = case.failures or ["no final energy"]
    elif not math.isfinite(energy):
        case.failures.append(f"the final energy is {energy}")
    else:
        case.final_energy = energy
        if energy == 0:
            case.failures.append("the final energy is zero: nothing was computed")


def _number(pattern: str, text: str) -> float | None:
    match = re.search(pattern, text)
    try:
        return float(match[1]) if match else None
    except ValueError:
        return math.nan


def _read_step_table(case: Case, text: str) -> None:
    rows = _ROW.findall(text)
    if not rows:
        return
    steps, totals, potentials = zip(*rows, strict=True)
    # CoMD rounds the number of steps up to a multiple of the print rate.
    if not case.physics and int(steps[-1]) > DEFAULT_STEPS:
        case.physics = frozenset({("nSteps", steps[-1])})
    # Random displacements give each size its own energy from the start; otherwise sizes differ
    # only by the error of the integrator, which the total shows.
    energies = list(map(float, potentials if starts_at_random(case.physics) else totals))
    case.swing = max(energies) - min(energies)


def _check_atom_count(case: Case, text: str) -> None:
    final = re.search(r"Final atom count\s*: (\d+)", text)
    if lost := re.search(r"-?\d+ atoms lost", text):
        case.failures.append(lost[0])
    elif final and not case.physics and case.atoms not in (None, int(final[1])):
        case.failures.append(f"ended with {final[1]} atoms instead of {case.atoms}")

"""Notes what speaks against a run taken alone, whether a log or a report tells of it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..text_files import LARGEST
from .cases import Case
from .physics import DEFAULT_STEPS, conserves_energy, initial_kinetic_energy, starts_at_random

# In eV/atom: several times the drift of a correct run of a hot melt at 2 fs.
_BLOW_UP = 1e-2
# Twice the furthest that the total of a correct default run strays.
_DEFAULT_DRIFT = 5e-5
# For other runs, the bound at which our program warns: a floor, and a share of the kinetic energy.
_DRIFT_FLOOR, _DRIFT_SHARE = 2e-4, 0.01


class Row(NamedTuple):
    step: int
    total: float  # eV/atom, like the next two
    potential: float
    kinetic: float


@dataclass(frozen=True)
class Account:
    """What a run says of itself."""

    initial_energy: float | None
    final_energy: float | None
    rows: Sequence[Row] = ()
    atom_counts: Sequence[int] = ()  # every one that it gives, in order
    verdict: str | None = None
    reasons: Sequence[str] = ()


def examine(case: Case, account: Account, problem: str | None = None) -> None:
    """`problem` is how the process went wrong, where that is known."""
    case.audited = account.verdict is not None
    if account.verdict in ("WARN", "FAIL"):
        findings = case.warnings if account.verdict == "WARN" else case.failures
        findings += [f"the program's verdict is {account.verdict}", *account.reasons]
    if problem and not case.failures:
        case.failures.append(problem)
    _record_energy(case, account.final_energy)
    _check_atom_counts(case, account.atom_counts)
    if account.rows:
        _read_rows(case, account.rows)
    # Only the program knows how much heat its thermostat brought, or work its box did.
    case.drifts = any("drift" in reason for reason in account.reasons)
    if not case.drifts and conserves_energy(case.physics):
        _check_drift(case, account)


def _record_energy(case: Case, energy: float | None) -> None:
    if energy is None:
        case.failures = case.failures or ["no final energy"]
    elif not abs(energy) < LARGEST:
        case.failures.append(f"the final energy is {energy}")
    else:
        case.final_energy = energy
        if energy == 0:
            case.failures.append("the final energy is zero: nothing was computed")


def _check_atom_counts(case: Case, counts: Sequence[int]) -> None:
    expected = case.atoms or next(iter(counts), None)
    if wrong := [count for count in counts if count != expected]:
        verb = "ended with" if counts[-1] != expected else "had"
        case.failures.append(f"{verb} {wrong[-1]} atoms instead of {expected}")


def _read_rows(case: Case, rows: Sequence[Row]) -> None:
    # CoMD rounds the number of steps up to a multiple of the print rate.
    if not case.physics and rows[-1].step > DEFAULT_STEPS:
        case.physics = frozenset({("nSteps", str(rows[-1].step))})
    # Random displacements give each size its own energy from the start; otherwise sizes differ
    # only by the error of the integrator, which the total shows.
    energies = [row.potential if starts_at_random(case.physics) else row.total for row in rows]
    case.swing = max(energies) - min(energies)
    if not all(math.isfinite(energy) for row in rows for energy in row):
        case.failures = case.failures or ["a row's energy is not finite"]
    # Atoms that have speed and neighbours cannot keep their potential energy.
    frozen = len({row.potential for row in rows}) == 1 and rows[0].potential and rows[0].kinetic
    if frozen and len(rows) > 1 and not case.audited:
        case.failures = case.failures or ["the same energies in every row: the atoms did not move"]


def _check_drift(case: Case, account: Account) -> None:
    if account.initial_energy is None or case.final_energy is None:
        return
    totals = [case.final_energy, *(row.total for row in account.rows)]
    drift = max((total - account.initial_energy for total in totals), key=abs)
    kinetic = max([initial_kinetic_energy(case.physics), *(row.kinetic for row in account.rows)])
    bound = max(_DRIFT_FLOOR, _DRIFT_SHARE * kinetic) if case.physics else _DEFAULT_DRIFT
    blown_up = not case.audited and not abs(drift) <= _BLOW_UP
    case.drifts = blown_up or not abs(drift) <= bound
    if case.drifts:
        findings = case.failures if blown_up else case.warnings
        findings.append(f"the energy drifted by {drift:.1e} eV/atom")

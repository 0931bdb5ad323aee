"""Judges final energies against the bundled figures and against the other sizes."""

import statistics
from collections.abc import Mapping, Sequence

from . import agreement
from .agreement import Sample
from .cases import Case, atoms_in_cube
from .physics import depends_on_size
from .rates import flag_rates
from .reference import Reference

# In eV/atom. The order of summation moves a double-precision result by some 1e-11.
REFERENCE_TOLERANCE = 1e-9

# The default run scatters by about its swing; twice that leaves room for other settings.
_SCATTER_PER_SWING = 2


def judge(
    cases: Sequence[Case], references: Mapping[int, Reference], scatter: float | None = None
) -> None:
    for physics in {case.physics for case in cases}:
        family = [case for case in cases if case.physics == physics and not case.skipped]
        # With a scatter, the user says how far even such sizes may differ.
        if depends_on_size(physics) and not scatter:
            for case in family:
                _judge_alone(case)
        else:
            _judge_family(family, {} if physics else references, scatter or _scatter(family))
        flag_rates(family)


def _is_witness(case: Case) -> bool:
    """Runs that drift alike would agree, and within a tolerance that their drift has widened."""
    return case.passed and not case.drifts


def _judge_alone(case: Case) -> None:
    if case.audited and _is_witness(case):
        case.support = "passes the program's own checks; no other size can confirm it"
    elif case.passed:
        case.failures.append(
            "no other size can confirm it, so it needs the program's verdict and a steady energy"
        )


def _scatter(family: Sequence[Case]) -> float:
    swings = [case.swing for case in family if case.physics and _is_witness(case)]
    return max(agreement.DEFAULT_SCATTER, _SCATTER_PER_SWING * statistics.median(swings or [0]))


def _judge_family(
    family: Sequence[Case], references: Mapping[int, Reference], scatter: float
) -> None:
    """Judges runs that differ only in size."""
    measured = [
        (case, Sample(case.atoms, case.final_energy))
        for case in family
        if case.atoms and case.final_energy is not None
    ]
    common: float | None
    if references:
        bundled = [Sample(atoms_in_cube(n), figure.energy) for n, figure in references.items()]
        common, source = agreement.mean_energy(bundled), "the bundled sizes"
    else:
        common, source = _agreed_energy(measured, scatter), "the agreeing sizes"

    for case, (atoms, energy) in measured:
        if case.n and case.n in references:
            _compare_with_reference(case, energy, references[case.n])
        elif common is not None:
            _compare(case, energy - common, agreement.tolerance(atoms, scatter), source)
        elif case.passed:
            case.failures.append(
                f"no reference applies, and no {agreement.SMALLEST_GROUP} or more sizes "
                "form one agreeing group" + " without drifting" * case.drifts
            )


def _agreed_energy(measured: Sequence[tuple[Case, Sample]], scatter: float) -> float | None:
    # Other settings, such as -T 0 or -N 0, may rightly give one energy at every size.
    moving = {sample for case, sample in measured if case.passed and not case.physics}
    frozen = agreement.frozen_samples(moving, scatter)
    for case, sample in measured:
        if sample in frozen:
            case.failures.append("the same energy as other sizes: the atoms did not move")
    witnesses = {sample for case, sample in measured if _is_witness(case)}
    return agreement.agreed_energy(witnesses, scatter)


def _compare_with_reference(case: Case, energy: float, reference: Reference) -> None:
    _compare(case, energy - reference.energy, REFERENCE_TOLERANCE, "the reference")
    if case.failures and any(round(reference.energy, places) == energy for places in range(9)):
        case.failures.append("it looks rounded: give at least 9 decimals")
    if case.checksum and reference.checksum and case.checksum != reference.checksum:
        case.failures.append(f"the reference checksum is {reference.checksum}")


def _compare(case: Case, error: float, tolerance: float, source: str) -> None:
    case.energy_error, case.tolerance = error, tolerance
    if abs(error) <= tolerance:
        case.support = f"matches {source}"
    elif case.passed:
        case.failures.append(f"{abs(error):.1e} eV/atom from {source} (limit {tolerance:.1e})")

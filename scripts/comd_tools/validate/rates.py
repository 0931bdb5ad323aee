"""Flags rates that are too good to be true.

A GPU's rate climbs steeply with size while the time of a step stays level, so a high rate proves
nothing. But a rate cannot grow faster than the number of atoms: a larger box takes no less time.
"""

import math
import statistics
from collections.abc import Sequence

from ..text_files import LARGEST
from .cases import Case

_NEIGHBOURS = 4
_MARGIN = 5  # above what caches and a busy machine do to a rate


def flag_rates(family: Sequence[Case]) -> None:
    for case in family:
        if case.rate is not None and not (case.rate == 0 or 1 / LARGEST < case.rate < LARGEST):
            case.warnings.append(f"the rate is {case.rate}")
            case.rate = None
    timed = [(case, case.atoms, case.rate) for case in family if case.atoms and case.rate]
    trusted = [(atoms, rate) for case, atoms, rate in timed if case.passed]
    for case, atoms, rate in timed:
        ceiling = _ceiling(atoms, trusted)
        if rate > _MARGIN * ceiling:
            case.warnings.append(
                f"the rate is too good to be true: {rate / ceiling:.0f} times what "
                "the nearest sizes allow"
            )


def _ceiling(atoms: int, trusted: Sequence[tuple[int, float]]) -> float:
    by_distance = sorted(
        (abs(math.log(atoms / other)), rate * max(1, atoms / other))
        for other, rate in trusted
        if other != atoms
    )
    ceilings = [ceiling for _, ceiling in by_distance[:_NEIGHBOURS]]
    return statistics.median_low(ceilings) if len(ceilings) > 1 else math.inf

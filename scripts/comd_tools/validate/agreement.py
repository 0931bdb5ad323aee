"""Finds the energy on which different sizes agree.

The final energy per atom is a mean over atoms with random velocities, so correct sizes lie around
one value with a standard deviation of scatter/sqrt(atoms). That width is known beforehand. Taken
from the results, it would grow with the errors until a mostly wrong sweep passed.
"""

import math
from collections.abc import Collection
from typing import NamedTuple

DEFAULT_SCATTER = 1.65e-5  # eV
SMALLEST_GROUP = 3

_DEVIATIONS = 5  # a correct size lies further out once in 1.7 million
_ROUNDING = 2e-10  # eV/atom: what a plain sum over a perfect lattice differs by between sizes


class Sample(NamedTuple):
    atoms: int
    energy: float


def tolerance(atoms: int, scatter: float) -> float:
    return _DEVIATIONS * scatter / math.sqrt(atoms)


def mean_energy(samples: Collection[Sample]) -> float:
    """Weighted by atoms, which is by the inverse of the variance."""
    return sum(atoms * energy for atoms, energy in samples) / sum(atoms for atoms, _ in samples)


def agreed_energy(samples: Collection[Sample], scatter: float) -> float | None:
    """The mean of the largest group; None if that is too small or another is as large."""
    group = _largest_group(samples, scatter)
    rival = _largest_group(set(samples) - group, scatter)
    return mean_energy(group) if _sizes(group) >= max(SMALLEST_GROUP, _sizes(rival) + 1) else None


def frozen_samples(samples: Collection[Sample], scatter: float) -> set[Sample]:
    """Those that agree too well for moving atoms: most of a group, equal but for rounding."""
    group = _largest_group(samples, scatter)
    twins = ({other for other in group if abs(other.energy - e) <= _ROUNDING} for _, e in group)
    frozen: set[Sample] = max(twins, key=len, default=set())
    if _sizes(frozen) < SMALLEST_GROUP or 2 * len(frozen) <= len(group):
        return set()
    return frozen | frozen_samples(set(samples) - frozen, scatter)


def _largest_group(samples: Collection[Sample], scatter: float) -> set[Sample]:
    """Each sample allows an interval, and the most intervals overlap at the start of one."""
    intervals = {
        sample: (sample.energy - width, sample.energy + width)
        for sample in sorted(samples)
        for width in [tolerance(sample.atoms, scatter)]
    }
    groups = (
        {sample for sample, (low, high) in intervals.items() if low <= point <= high}
        for point, _ in intervals.values()
    )
    return max(groups, key=_sizes, default=set())


def _sizes(samples: Collection[Sample]) -> int:
    """Repeats of one size are not independent witnesses."""
    return len({atoms for atoms, _ in samples})

"""95% confidence intervals from repeats. Noise scales a rate, so they are taken on logarithms."""

import math
from collections.abc import Sequence
from statistics import geometric_mean, variance

# The two-sided 95% points of Student's t, by degrees of freedom.
# fmt: off
_T = {1: 12.706, 2: 4.303, 3: 3.182, 4: 2.776, 5: 2.571, 6: 2.447, 7: 2.365, 8: 2.306, 10: 2.228,
      15: 2.131, 20: 2.086, 30: 2.042, 60: 2.0}
# fmt: on


def _t(freedom: float) -> float:
    return _T[max(degrees for degrees in _T if degrees <= freedom + 1e-9)]


def _variance(rates: Sequence[float]) -> float:
    return variance(map(math.log, rates))


def margin(rates: Sequence[float]) -> float | None:
    """Of their geometric mean, as a part of it."""
    if len(rates) < 2:
        return None
    return _t(len(rates) - 1) * math.sqrt(_variance(rates) / len(rates))


def ratio_interval(old: Sequence[float], new: Sequence[float]) -> tuple[float, float] | None:
    """Of new over old, after Welch. A single run is taken to scatter as the other side does."""
    repeated = [rates for rates in (old, new) if len(rates) > 1]
    if not repeated:
        return None
    if len(repeated) == 1:
        count = len(repeated[0])
        square, freedom = _variance(repeated[0]) * (1 + 1 / count), count - 1.0
    else:
        parts = [(_variance(rates) / len(rates), len(rates) - 1) for rates in repeated]
        square = sum(part for part, _ in parts)
        freedom = 1 / sum((part / square) ** 2 / n for part, n in parts) if square else 1
    ratio = geometric_mean(new) / geometric_mean(old)
    factor = math.exp(min(_t(freedom) * math.sqrt(square), 100))
    return ratio / factor, ratio * factor

"""Values that depend on time, which counts in fs from when their part was added."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ._errors import InputError


class Schedule:
    def described(self) -> dict[str, Any]:
        raise NotImplementedError


Value = float | Schedule


@dataclass(frozen=True)
class Ramp(Schedule):
    """A straight line from `start` to `end` within a `time` or so many `steps`. It then stays."""

    start: float
    end: float
    time: float | None = None
    steps: int | None = None

    def described(self) -> dict[str, Any]:
        if (self.time is None) == (self.steps is None):
            raise InputError("a Ramp needs either a time or a number of steps")
        return {
            "times": [0, self.time if self.steps is None else self.steps],
            "values": [self.start, self.end],
            "in_steps": self.steps is not None,
        }


@dataclass(frozen=True)
class Linear(Schedule):
    """start + rate·t"""

    start: float
    rate: float

    def described(self) -> dict[str, Any]:
        return {"values": [self.start], "rate": self.rate}


@dataclass(frozen=True)
class Oscillation(Schedule):
    """mean + amplitude·sin(2π·t/period + phase)"""

    amplitude: float
    period: float
    mean: float = 0
    phase: float = 0

    def described(self) -> dict[str, Any]:
        return {
            "values": [self.mean],
            "amplitude": self.amplitude,
            "period": self.period,
            "phase": self.phase,
        }


@dataclass(frozen=True)
class Table(Schedule):
    """Straight lines between points, and level before the first and after the last."""

    times: Sequence[float]
    values: Sequence[float]

    def described(self) -> dict[str, Any]:
        return {"times": self.times, "values": self.values}

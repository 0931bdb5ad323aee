"""Draws each case's energy error and rate, with the failures marked."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .. import figures
from .cases import Case
from .report import summary

_LAST_DIGIT = 1e-12  # of a printed energy; smaller errors are drawn here, as the scale has no zero
_STYLES = {
    "PASS": {"color": figures.BLUE, "marker": "o", "s": 18},
    "WARN": {"color": figures.ORANGE, "marker": "^", "s": 36},
    "FAIL": {"color": figures.RED, "marker": "x", "s": 36},
}

Points = Sequence[tuple[float, Case]]


def plot_cases(path: Path, title: str, cases: Sequence[Case], by_size: bool) -> None:
    """The cases stand along the x axis by size, or else in the order in which they ran."""
    points: Points = list(enumerate(cases, start=1))
    if by_size:
        points = [((case.atoms / 4) ** (1 / 3), case) for case in cases if case.atoms]
    has_rates = any(case.rate for case in cases)
    with figures.panels(path, f"{title}: {summary(cases)}", 1 + has_rates) as panels:
        _draw_errors(panels[0], points)
        if has_rates:
            _mark(panels[1], [(x, case.rate, case.verdict) for x, case in points if case.rate])
            figures.rate_axis(panels[1])
        panels[-1].set_xlabel("n (unit cells along an edge)" if by_size else "run")
        panels[-1].locator_params(axis="x", integer=True)


def _draw_errors(axes: Any, points: Points) -> None:
    errors = [
        (x, max(abs(case.energy_error), _LAST_DIGIT), case.verdict)
        for x, case in points
        if case.energy_error is not None
    ]
    _mark(axes, errors)
    if limits := sorted((x, case.tolerance) for x, case in points if case.tolerance):
        x_values, tolerances = zip(*limits, strict=True)
        axes.plot(
            x_values, tolerances, "--", color=figures.GREY, drawstyle="steps-mid", label="limit"
        )
    unmeasured = [x for x, case in points if case.energy_error is None and case.verdict == "FAIL"]
    for index, x in enumerate(unmeasured):
        axes.axvline(
            x, color=figures.RED, alpha=0.5, label=None if index else "FAIL, error unknown"
        )
    if not errors:
        axes.set_ylim(_LAST_DIGIT, 1)
    axes.set(yscale="log", ylabel="|energy error| (eV/atom)")
    if axes.get_legend_handles_labels()[0]:
        axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncol=5, frameon=False)


def _mark(axes: Any, marks: Sequence[tuple[float, float, str]]) -> None:
    for verdict, style in _STYLES.items():
        if chosen := [(x, y) for x, y, mark in marks if mark == verdict]:
            axes.scatter(*zip(*chosen, strict=True), label=verdict, **style)

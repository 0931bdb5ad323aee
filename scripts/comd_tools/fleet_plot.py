"""Draws a screen: each rank beside its peers, and its rate over time."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import figures
from .errors import InputError

# Marks differ in shape too. The gravest are drawn last, on top.
_MARKS = {
    "ok": (figures.BLUE, "."),
    "slow": (figures.ORANGE, "v"),
    "failed": ("black", "s"),
    "wrong": (figures.RED, "X"),
}
_MOST_NAMED = 8
_SENSORS = {"celsius": "temperature (°C)", "core_mhz": "core clock (MHz)"}


@dataclass(frozen=True)
class Rank:
    number: int
    host: str
    status: str
    suspect: bool
    share: float  # per cent of its peers' median; 0 without a rate
    history: dict[str, list[float]]


def read_fleet(path: Path, screen: Any) -> list[Rank]:
    try:
        fleet = [_rank_of(entry) for entry in screen]
    except (KeyError, ValueError, TypeError, AttributeError) as error:
        raise InputError(f"{path} is not a report of CoMD --screen: {error!r}") from error
    if not fleet:
        raise InputError(f"{path} has no ranks")
    return fleet


def _rank_of(entry: Mapping[str, Any]) -> Rank:
    status = entry["status"]
    if status not in _MARKS:
        raise ValueError(f"a status is {status}")
    history = {
        key: [
            math.nan if spell.get(key) is None else float(spell[key]) for spell in entry["history"]
        ]
        for key in ("seconds", "atoms_per_us", *_SENSORS)
    }
    scale = 100 / (entry["peers_atoms_per_us"] or math.inf)
    history["share"] = [rate * scale for rate in history["atoms_per_us"]]
    suspect = status != "ok" or bool(entry["sinking"])
    share = (entry["atoms_per_us"] or 0) * scale
    return Rank(int(entry["rank"]), str(entry["host"]), status, suspect, share, history)


def draw_fleet(output: Path, title: str, fleet: Sequence[Rank]) -> None:
    curves = {"share": "rate (% of peers' median)", **_SENSORS}
    curves = {
        key: label
        for key, label in curves.items()
        if any(sum(map(math.isfinite, rank.history[key])) > 1 for rank in fleet)
    }
    with figures.panels(output, title, 1 + len(curves), share_x=False) as (top, *others):
        _draw_ranks(top, fleet)
        for axes, (key, label) in zip(others, curves.items(), strict=True):
            for status, (colour, _) in _MARKS.items():
                for suspect in (False, True):
                    group = [r for r in fleet if (r.status, r.suspect) == (status, suspect)]
                    # One broken line for all, since there may be thousands.
                    axes.plot(
                        [x for rank in group for x in (*rank.history["seconds"], math.nan)],
                        [y for rank in group for y in (*rank.history[key], math.nan)],
                        color=colour if suspect else figures.GREY,
                        linewidth=1.5 if suspect else 0.5,
                        marker="." if suspect else "",
                    )
            axes.set(xlabel="time (s)", ylabel=label)


def _draw_ranks(axes: Any, fleet: Sequence[Rank]) -> None:
    for status, (colour, marker) in _MARKS.items():
        if group := [rank for rank in fleet if rank.status == status]:
            places = [rank.number for rank in group], [rank.share for rank in group]
            label = f"{len(group)} {status}"
            axes.scatter(*places, color=colour, marker=marker, label=label, clip_on=False)
    gravity = list(_MARKS).index
    suspects = sorted((r for r in fleet if r.status != "ok"), key=lambda r: -gravity(r.status))
    for rank in suspects[:_MOST_NAMED]:
        name = figures.plain(f"{rank.number}: {rank.host}")
        axes.annotate(name, (rank.number, rank.share), (5, 5), textcoords="offset points")
    axes.set(xlabel="rank", ylabel="rate (% of peers' median)")
    axes.set_ylim(0, 1.15 * max(100, *(rank.share for rank in fleet)))
    axes.locator_params(axis="x", integer=True)
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncol=4, frameon=False)

"""Draws a screen: each rank beside its peers, the bad links, and the rates over time."""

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


@dataclass(frozen=True)
class Link:
    name: str
    status: str
    bad_repeats: int
    repeats: int


@dataclass(frozen=True)
class Fleet:
    ranks: list[Rank]
    links: list[Link]
    finished: bool


def read_fleet(path: Path, report: Mapping[str, Any]) -> Fleet:
    try:
        ranks = [_rank_of(entry) for entry in report["screen"]]
        links = [_link_of(entry) for entry in report.get("links", [])]
    except (KeyError, ValueError, TypeError, AttributeError) as error:
        raise InputError(f"{path} is not a report of CoMD --screen: {error!r}") from error
    if not ranks:
        raise InputError(f"{path} has no ranks")
    return Fleet(ranks, links, bool(report.get("finished", True)))


def _status_of(entry: Mapping[str, Any]) -> str:
    if entry["status"] not in _MARKS:
        raise ValueError(f"a status is {entry['status']}")
    return str(entry["status"])


def _link_of(entry: Mapping[str, Any]) -> Link:
    first, second = entry["hosts"]
    ranks = " and ".join(map(str, entry["ranks"]))
    name = f"ranks {ranks} on {first}" if first == second else f"{first} and {second}"
    return Link(name, _status_of(entry), int(entry["bad_repeats"]), int(entry["repeats"]))


def _rank_of(entry: Mapping[str, Any]) -> Rank:
    status = _status_of(entry)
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


def draw_fleet(output: Path, title: str, screen: Fleet) -> None:
    fleet = screen.ranks
    curves = {"share": "rate (% of peers' median)", **_SENSORS}
    curves = {
        key: label
        for key, label in curves.items()
        if any(sum(map(math.isfinite, rank.history[key])) > 1 for rank in fleet)
    }
    title += "" if screen.finished else " (not finished)"
    count = 1 + bool(screen.links) + len(curves)
    with figures.panels(output, title, count, share_x=False) as (top, *others):
        _draw_ranks(top, fleet)
        if screen.links:
            _draw_links(others.pop(0), screen.links)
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
            axes.set_title("in colour: ranks that are named, or sank", loc="left", size="medium")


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


def _draw_links(axes: Any, links: Sequence[Link]) -> None:
    shown = links[:_MOST_NAMED]
    bars = axes.barh(
        range(len(shown)),
        [100 * link.bad_repeats / max(link.repeats, 1) for link in shown],
        height=0.5,
        color=[_MARKS[link.status][0] for link in shown],
        tick_label=[figures.plain(link.name) for link in shown],
    )
    labels = [f" {link.status} in {link.bad_repeats} of {link.repeats}" for link in shown]
    axes.bar_label(bars, labels)
    axes.set(xlabel="bad repeats (%)", xlim=(0, 130), ylim=(max(len(shown), 3) - 0.5, -0.5))
    axes.set_xticks(range(0, 101, 20))
    axes.set_title(f"{len(links)} bad link(s)", loc="left", fontsize="medium")

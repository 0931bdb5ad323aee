"""Draws rates beside a peer's, and scaling curves."""

from collections.abc import Sequence
from pathlib import Path

from .. import figures
from .measurement import Row


def plot_rates(path: Path, title: str, rows: Sequence[Row], peer: str | None) -> None:
    with figures.panels(path, title, 1) as (axes,):
        places = range(len(rows))
        ours = [row["atoms_per_us"] for row in rows]
        theirs = [row.get("peer_atoms_per_us", 0) for row in rows]
        bars = axes.barh([y - 0.2 for y in places], ours, 0.4, color=figures.BLUE, label="CoMD")
        if peer:
            axes.barh([y + 0.2 for y in places], theirs, 0.4, color=figures.GREY, label=peer)
        ratios = [
            f"{row['ratio']:.1f}\N{MULTIPLICATION SIGN}" if "ratio" in row else "" for row in rows
        ]
        axes.bar_label(bars, ratios, padding=3)
        axes.set_yticks(
            places, [f"{row['workload']} {row.get('halo', '')}".strip() for row in rows]
        )
        axes.invert_yaxis()
        axes.grid(False, axis="y")
        axes.margins(x=0.1)
        axes.set_xlabel("rate (atoms/µs)")
        axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncol=2, frameon=False)


def plot_scaling(path: Path, title: str, rows: Sequence[Row], series: str, by: str) -> None:
    with figures.panels(path, f"{series}\n{title}", 2) as (rate, efficiency):
        counts = [row["count"] for row in rows]
        ideal = [row["atoms_per_us"] / row["efficiency"] for row in rows]
        rate.loglog(counts, ideal, "--", color=figures.GREY, label="ideal")
        measured = [row["atoms_per_us"] for row in rows]
        rate.loglog(counts, measured, "o-", color=figures.BLUE, label="measured")
        figures.rate_axis(rate)
        rate.legend()
        percentages = [100 * row["efficiency"] for row in rows]
        efficiency.axhline(100, linestyle="--", color=figures.GREY)
        efficiency.plot(counts, percentages, "o-", color=figures.BLUE)
        efficiency.set(xlabel=by, ylabel="efficiency (%)", ylim=(0, 1.1 * max(percentages)))
        efficiency.set_xticks(counts, list(map(str, counts)))
        efficiency.set_xticks([], minor=True)

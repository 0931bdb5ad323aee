"""The one importer of matplotlib, so that everything but plots works without it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .reporting import printable

# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, ORANGE, RED, GREEN, GREY = "#0072b2", "#e69f00", "#d55e00", "#009e73", "#999999"


def plain(text: str) -> str:
    """The name of a file or a host is not a formula."""
    return printable(text).replace("$", r"\$")


@contextmanager
def panels(path: Path, title: str, count: int, share_x: bool = True) -> Iterator[list[Any]]:
    """Axes above one another, saved on leaving."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 2.2 + 2.2 * count), dpi=130, constrained_layout=True)
    figure.suptitle(plain(title))
    column = list(figure.subplots(count, 1, sharex=share_x, squeeze=False)[:, 0])
    for axes in column:
        axes.grid(alpha=0.3)
        axes.set_axisbelow(True)
    yield column
    figure.savefig(path)


def rate_axis(axes: Any) -> None:
    """Makes y a logarithmic axis of rates, labelled with plain numbers."""
    from matplotlib.ticker import LogLocator

    axes.set(yscale="log", ylabel="rate (atoms/µs)")
    axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5), numticks=20))
    axes.yaxis.set_major_formatter("{x:g}")
    axes.set_yticks([], minor=True)

"""comd-plot: a run against time, its stress against strain, or the ranks of a screen."""

import argparse
import math
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from . import figures
from .command_line import picture_file, protect_inputs, run_tool
from .errors import InputError
from .fleet_plot import draw_fleet, read_fleet
from .json_report import parse_json
from .reporting import printable
from .text_files import LARGEST, read_records, read_text

# The total has a panel of its own: its drift is far too small to show beside its two parts.
_PANELS = {
    "total_energy": "total energy\n(eV/atom)",
    "potential_energy": "potential energy\n(eV/atom)",
    "temperature": "temperature\n(K)",
    "pressure_gpa": "pressure\n(GPa)",
}
_COLUMNS = ("time_fs", *_PANELS)
_LONGEST_IN_FEMTOSECONDS = 5000


def read_series(path: Path, text: str, columns: Sequence[str] = _COLUMNS) -> dict[str, list[float]]:
    if text.lstrip().startswith("{"):
        return _report_series(path, text, columns)
    records = read_records(path, text, columns)
    if records is None:
        raise InputError(f"{path} is neither a JSON report nor CSV with {', '.join(columns)}")
    return {column: [record.number(column) for record in records] for column in columns}


def read_stress_strain(path: Path, text: str, component: str) -> tuple[list[float], list[float]]:
    """The engineering strain since the first row, and the stress in GPa with tension positive."""
    is_shear = len(component) == 2
    length = f"l{component[-1]}"
    moved, pressure = (component, f"p{component}") if is_shear else (length, f"p{component * 2}")
    series = read_series(path, text, list(dict.fromkeys([moved, length, pressure])))
    if not series[length][0] > 0:
        raise InputError(f"{path}: {length} must be above 0")
    strains = [(value - series[moved][0]) / series[length][0] for value in series[moved]]
    return strains, [-value for value in series[pressure]]


def _report_series(path: Path, text: str, columns: Sequence[str]) -> dict[str, list[float]]:
    try:
        rows = parse_json(text)["rows"]
        # JSON has no NaN, so a run that blew up holds null.
        series = {
            column: [math.nan if row[column] is None else float(row[column]) for row in rows]
            for column in columns
        }
    except KeyError as error:
        raise InputError(f"{path} is not a report of CoMD --json: it lacks {error}") from error
    except (ValueError, TypeError) as error:
        raise InputError(f"{path} is not a report of CoMD --json: {error}") from error
    if not rows:
        raise InputError(f"{path} has no rows")
    return series


def _draw(arguments: argparse.Namespace) -> int:
    path, text, screen = arguments.file, read_text(arguments.file), None
    with suppress(ValueError, AttributeError):  # it is no report, then
        report = parse_json(text)
        screen = None if report.get("screen") is None else report
    if arguments.strain:
        curve = read_stress_strain(path, text, arguments.strain)
        draw = partial(_draw_stress_strain, component=arguments.strain, curve=curve)
    elif screen is None:
        draw = partial(_draw_series, series=read_series(path, text))
    else:
        draw = partial(draw_fleet, screen=read_fleet(path, screen))
    try:
        output = picture_file(arguments.output or str(path.with_suffix(".png")))
    except argparse.ArgumentTypeError as error:
        raise InputError(error) from error
    protect_inputs([path], [output])
    draw(output, arguments.title or path.name)
    print(printable(f"Wrote {output}"))
    return 0


def _with_gaps(values: list[float]) -> list[float]:
    return [value if abs(value) < LARGEST else math.nan for value in values]


def _draw_stress_strain(
    output: Path, title: str, component: str, curve: tuple[list[float], list[float]]
) -> None:
    with figures.panels(output, title, 1) as [axes]:
        axes.plot(*map(_with_gaps, curve), color=figures.BLUE)
        axes.set(xlabel=f"engineering strain, {component}", ylabel="stress (GPa)")


def _draw_series(output: Path, title: str, series: dict[str, list[float]]) -> None:
    series = {column: _with_gaps(values) for column, values in series.items()}
    times, unit = series["time_fs"], "fs"
    if max(times) > _LONGEST_IN_FEMTOSECONDS:
        times, unit = [time / 1000 for time in times], "ps"
    with figures.panels(output, title, len(_PANELS)) as panels:
        for axes, (column, label) in zip(panels, _PANELS.items(), strict=True):
            marker = "." if len(times) < 60 else ""
            axes.plot(times, series[column], color=figures.BLUE, marker=marker)
            axes.set_ylabel(label)
            axes.ticklabel_format(axis="y", useOffset=False)
        panels[-1].set_xlabel(f"time ({unit})")


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="comd-plot",
        description="Draws a run's energy, temperature and pressure against time,\n"
        "its stress against strain, or the ranks of a --screen.",
        epilog="example:\n  CoMD -e -N 1000 --thermo run.csv\n  comd-plot run.csv -o run.png",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("file", type=Path, metavar="FILE", help="from CoMD --thermo or --json")
    parser.add_argument(
        "-o", "--output", metavar="PICTURE", help=".png, .svg or .pdf (default: FILE as .png)"
    )
    parser.add_argument("--title", help="the heading (default: the name of FILE)")
    parser.add_argument(
        "--strain",
        choices=("x", "y", "z", "xy", "xz", "yz"),
        help="draw the stress against this strain, for a run with --strain-rate",
    )
    parser.set_defaults(action=_draw)
    return run_tool(parser, sys.argv[1:])

"""Strong scaling keeps the box as ranks or threads are added; weak scaling grows it with them."""

from argparse import Namespace
from dataclasses import replace
from functools import partial

from ..errors import RunError
from ..program import Program
from ..reporting import Column
from .measurement import (
    DEFAULT_LAUNCHER,
    Row,
    measure,
    noting_failure,
    spread_over,
    until_interrupted,
)
from .plots import plot_scaling
from .report import report


def nearest_cube(count: int) -> tuple[int, int, int]:
    """The three factors of `count` that make the box with the least surface."""
    divisors = [divisor for divisor in range(1, count + 1) if count % divisor == 0]
    boxes = [(count // (y * z), y, z) for z in divisors for y in divisors if count % (y * z) == 0]
    return min(boxes, key=lambda box: sum(count // side for side in box))


def run(arguments: Namespace) -> int:
    program = Program.from_arguments(arguments, DEFAULT_LAUNCHER)
    strong = arguments.command == "strong"
    rows: list[Row] = []
    first: Row = {}
    for count in until_interrupted(sorted(arguments.counts)):
        row: Row = {"workload": str(arguments.workload), "by": arguments.by, "count": count}
        rows.append(row)
        with noting_failure(row):
            row |= _measure(arguments, program, count, (1, 1, 1) if strong else nearest_cube(count))
            first = first or row
            if strong and row["checksum"] != first["checksum"]:
                raise RunError(f"the checksum differs from that on {first['count']} {arguments.by}")
            row["speedup"] = row["atoms_per_us"] / first["atoms_per_us"]
            row["efficiency"] = row["speedup"] * first["count"] / count
    comparison = [Column("speedup", "speed-up", ".2f"), Column("efficiency", "efficiency", ".0%")]
    series = f"{arguments.command.capitalize()} scaling of {arguments.workload}"
    draw = partial(plot_scaling, series=series, by=arguments.by)
    return report(arguments, rows, [Column("count", arguments.by, "d")], comparison, draw)


def _measure(
    arguments: Namespace, program: Program, count: int, copies: tuple[int, int, int]
) -> Row:
    workload = arguments.workload
    flags = workload.flags(workload.material.cpu_steps, copies, arguments.published)
    layout = spread_over(count, arguments.by)
    if arguments.by == "threads":
        flags += ["--backend", "openmp"]
    else:
        layout = replace(layout, threads=arguments.threads_per_rank)
    name = f"{workload.file_name}.{arguments.by}-{count}"
    return measure(arguments, program, name, layout, [*flags, *arguments.flags])

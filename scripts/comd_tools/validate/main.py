"""The command line of comd-validate."""

import argparse
import sys
from pathlib import Path

from ..command_line import (
    add_launcher_option,
    add_reference_option,
    add_report_options,
    add_run_options,
    list_of,
    one_of,
    output_file,
    positive_integer,
    positive_number,
    run_tool,
    size,
    subcommands,
)
from . import actions
from .agreement import DEFAULT_SCATTER
from .reference import BUNDLED
from .variants import Grid

_EXAMPLES = """\
examples:
  comd-validate sweep --sizes 3:100 --plot sweep.png
  comd-validate sweep --sizes 3:40 --program 'mpirun -np 2 ./other-CoMD' -- -i 2
  comd-validate compare --grids 1x1x1,2x2x1 --threads 1,4 -- -T 3000
  comd-validate compare --backends cuda --grids 1x1x1 --size 100 --minutes 30
  comd-validate logs eam.n*.log

Exit status: 0 if no case fails, 1 if one does or all are skipped, 2 for bad input,
130 if interrupted."""


def _sizes(text: str) -> list[int]:
    sizes: set[int] = set()
    for item in text.split(","):
        bounds = [size(bound) for bound in item.split(":")]
        first, last, step = [*bounds, 1][:3] if len(bounds) > 1 else (bounds[0], bounds[0], 1)
        if len(bounds) > 3 or last < first:
            raise argparse.ArgumentTypeError(f"{item!r} is not N, FIRST:LAST or FIRST:LAST:STEP")
        sizes.update(range(first, last + 1, step))
    return sorted(sizes)


def _grid(text: str) -> Grid:
    if text.count("x") != 2:
        raise argparse.ArgumentTypeError(f"{text!r} is not a grid like 2x2x1")
    return tuple(map(size, text.split("x")))


def _add_sweep_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--sizes",
        type=_sizes,
        required=True,
        help="unit cells along an edge, such as 3:100, 10:100:10 or 8,20,49",
    )
    add_run_options(parser)


def _add_compare_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--size",
        type=size,
        default=10,
        metavar="N",
        help="unit cells along an edge (default: %(default)s)",
    )
    parser.add_argument(
        "--backends",
        type=list_of(one_of("openmp", "cuda")),
        help="(default: openmp, and cuda if it can run)",
    )
    parser.add_argument(
        "--grids", type=list_of(_grid), default="1x1x1,2x1x1", help="(default: %(default)s)"
    )
    parser.add_argument(
        "--threads",
        type=list_of(positive_integer),
        default="1,2",
        help="for each rank of openmp (default: %(default)s)",
    )
    parser.add_argument(
        "--repeat", type=positive_integer, default=1, metavar="N", help="run everything N times"
    )
    parser.add_argument(
        "--minutes", type=positive_number, default=0, help="keep repeating for this long"
    )
    add_reference_option(parser, "agreement between the runs")
    add_launcher_option(parser, actions.DEFAULT_LAUNCHER)
    add_run_options(parser)


def _add_judging_options(parser: argparse.ArgumentParser) -> None:
    add_reference_option(parser, "agreement between sizes")
    parser.add_argument(
        "--scatter",
        type=positive_number,
        metavar="EV",
        help="correct energies scatter by this over the square root of the atoms "
        f"(default: {DEFAULT_SCATTER}, or an estimate where flags change the physics)",
    )


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="comd-validate",
        description="Decides whether the results of this CoMD, or of any other, can be trusted.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add_command = subcommands(parser, "Words after -- are flags of the program.")
    sweep = add_command("sweep", actions.sweep, "run many sizes and judge each final energy")
    compare = add_command("compare", actions.compare, "demand equal checksums however a case runs")
    logs = add_command("logs", actions.logs, "judge existing output")
    reference = add_command("reference", actions.reference, "regenerate the bundled figures")

    _add_compare_options(compare)
    logs.add_argument(
        "files",
        type=Path,
        nargs="+",
        metavar="FILE",
        help="a whole log, a JSON report, CSV with n and final_energy, "
        "or the lines of grep 'Final energy' *log",
    )
    for command in (sweep, reference):
        _add_sweep_options(command)
    reference.add_argument(
        "--output", type=output_file, default=BUNDLED, metavar="FILE", help="(default: in place)"
    )
    for command in (sweep, logs):
        _add_judging_options(command)
    for command in (sweep, compare, logs):
        add_report_options(command, "energy error and rate")
        command.add_argument("--junit", type=output_file, metavar="FILE", help="write JUnit XML")
    return run_tool(parser, sys.argv[1:])

"""Sets two sets of results side by side."""

from argparse import Namespace
from collections.abc import Iterator, Sequence
from statistics import geometric_mean

from ..command_line import protect_inputs
from ..errors import InputError
from ..reporting import Column, print_table, write_json
from .intervals import margin, ratio_interval
from .measurement import Row
from .result_sets import Measured, read_sets

Runs = Sequence[Measured]

_FAILING = ("FAILED", "OTHER BITS", "SLOWER")
_COLUMNS = [
    Column("job", "job"),
    Column("old_atoms_per_us", "old atoms/us", ".2f"),
    Column("old_margin", "+-", ".1%"),
    Column("old_runs", "runs", "d"),
    Column("new_atoms_per_us", "new atoms/us", ".2f"),
    Column("new_margin", "+-", ".1%"),
    Column("new_runs", "runs", "d"),
    Column("ratio", "new/old", ".3f"),
    Column("ratio_low", "from", ".3f"),
    Column("ratio_high", "to", ".3f"),
    Column("verdict", "verdict"),
]


def run(arguments: Namespace) -> int:
    old, new = read_sets([arguments.old, arguments.new])
    protect_inputs([arguments.old, arguments.new], [arguments.json])
    if not {run.job for run in old} & {run.job for run in new}:
        raise InputError(f"{arguments.old} and {arguments.new} have no job in common")
    rows = [
        row
        for job in dict.fromkeys(run.job for run in [*old, *new])
        for row in _rows_of(job, old, new, arguments.tolerance / 100)
    ]
    differences = _differences(old, new)
    print_table(_COLUMNS, rows)
    print("\nIntervals are for 95% confidence.\n")
    if differences:
        print_table([Column(key, key) for key in ("differs", "old", "new")], differences)
    else:
        print("Build, hardware and tuning are the same.")
    if arguments.json:
        write_json(arguments.json, {"comparison": rows, "differences": differences})
    return 1 if any(row["verdict"] in _FAILING for row in rows) else 0


def _rows_of(job: str, old: Runs, new: Runs, tolerance: float) -> Iterator[Row]:
    """A row for each layout, unless each side has only one: that may be what is being compared."""
    old, new = ([run for run in side if run.job == job] for side in (old, new))
    checksums = sorted({run.checksum for run in [*old, *new] if run.checksum})
    several = any(len({run.layout for run in side}) > 1 for side in (old, new))
    for layout in dict.fromkeys(run.layout if several else "" for run in [*old, *new]):
        before, after = ([run for run in side if layout in ("", run.layout)] for side in (old, new))
        row = _speeds(before, after, tolerance)
        if len(checksums) > 1:
            row["verdict"] = "OTHER BITS"
        if any(run.checksum is None for run in after):
            row["verdict"] = "FAILED"
        yield {"job": f"{job} ({layout})" if several else job, **row, "checksums": checksums}


def _speeds(before: Runs, after: Runs, tolerance: float) -> Row:
    old, new = ([rate for run in side for rate in run.rates] for side in (before, after))
    row: Row = {}
    for side, rates in (("old", old), ("new", new)):
        row[f"{side}_atoms_per_us"] = geometric_mean(rates) if rates else None
        row |= {f"{side}_margin": margin(rates), f"{side}_runs": len(rates)}
    if not (old and new):
        return row | {"verdict": "only old" if old else "only new" if new else "no rate"}
    row["ratio"] = row["new_atoms_per_us"] / row["old_atoms_per_us"]
    interval = ratio_interval(old, new)
    if interval is None:
        return row | {"verdict": "same bits; speed needs repeats"}
    low, high = interval
    verdict = "SLOWER" if high < 1 - tolerance else "faster" if low > 1 + tolerance else "same"
    return row | {"ratio_low": low, "ratio_high": high, "verdict": verdict}


def _differences(old: Runs, new: Runs) -> list[Row]:
    def values(side: Runs, key: str) -> str:
        return " | ".join(sorted({run.facts[key] for run in side if key in run.facts})) or "-"

    keys = sorted({key for run in [*old, *new] for key in run.facts})
    rows = [{"differs": key, "old": values(old, key), "new": values(new, key)} for key in keys]
    return [row for row in rows if row["old"] != row["new"]]

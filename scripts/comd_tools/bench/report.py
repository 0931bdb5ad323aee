"""Presents the rows of a benchmark."""

from argparse import Namespace
from collections.abc import Callable, Sequence
from pathlib import Path

from ..reporting import Column, print_table, printable, write_json
from .measurement import Row


def report(
    arguments: Namespace,
    rows: Sequence[Row],
    leading: Sequence[Column],
    comparison: Sequence[Column],
    draw: Callable[[Path, str, Sequence[Row]], None],
) -> int:
    """Returns the exit status. The two sets of columns go before and after the rate."""
    good = [row for row in rows if "failure" not in row and "unavailable" not in row]
    devices = ", ".join(sorted({row["hardware"]["device"] for row in good})) or "No run succeeded"
    title = printable(f"{devices}; median of {arguments.repeat}")
    print(f"{title}\n")
    columns = [
        Column("workload", "workload"),
        *leading,
        Column("atoms", "atoms", ",d"),
        Column("atoms_per_us", "atoms/us", ".2f"),
        Column("spread", "spread", ".0%"),
        *comparison,
        Column("bytes_per_atom", "bytes/atom", ".0f"),
        Column("process_seconds", "process (s)", ".2f"),
        Column("checksum", "checksum"),
        Column("reference", "bundled figures"),
        Column("failure", "FAILED"),
    ]
    print_table(columns, rows)
    if arguments.json:
        settings = {key: getattr(arguments, key) for key in ("command", "repeat", "flags")}
        write_json(arguments.json, {**settings, "results": rows})
    if arguments.plot and good:
        draw(arguments.plot, title, good)
    return 1 if any("failure" in row for row in rows) else 0

"""Tables, progress lines and JSON files."""

import json
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple


class Column(NamedTuple):
    key: str
    heading: str
    number_format: str | None = None  # None for text


def printable(text: str) -> str:
    """A program's output may hold control characters, which upset terminals and XML."""
    return "".join(character if character.isprintable() else " " for character in text)


def progress(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def print_table(columns: Sequence[Column], rows: Sequence[Mapping[str, Any]]) -> None:
    """Leaves out the columns in which no row has a value."""
    lines = [""] * (len(rows) + 1)
    for key, heading, number_format in columns:
        values = [row.get(key) for row in rows]
        cells = ["" if value is None else format(value, number_format or "") for value in values]
        if any(cells):
            width = max(map(len, [heading, *cells]))
            align = str.ljust if number_format is None else str.rjust
            for index, cell in enumerate([heading, *cells]):
                lines[index] += align(printable(cell), width) + "  "
    print("\n".join(line.rstrip() for line in lines))


def write_json(path: Path, content: Mapping[str, Any]) -> None:
    path.write_text(json.dumps(content, indent=2, allow_nan=False) + "\n", encoding="utf-8")

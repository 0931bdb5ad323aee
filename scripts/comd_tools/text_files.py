"""Reads text files and CSV tables as editors and spreadsheets save them."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .errors import InputError

# No real result comes near this, and sums, products and plots of smaller numbers stay finite.
LARGEST = 1e100


def read_text(path: Path) -> str:
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    if "\0" in text[:100]:
        raise InputError(f"{path} is not UTF-8 text; save it as that")
    return text


@dataclass(frozen=True)
class Record:
    place: str  # file and line, for messages
    cells: dict[str, str]
    decimal_comma: bool

    def optional_number(self, column: str) -> float | None:
        return self.number(column) if self.cells.get(column) else None

    def number(self, column: str) -> float:
        text = self.cells.get(column, "")
        plain = text.replace("\N{MINUS SIGN}", "-")
        try:
            return float(plain.replace(",", ".") if self.decimal_comma else plain)
        except ValueError:
            raise InputError(f"{self.place}: {column} is {text!r}, not a plain number") from None


def read_table(path: Path, required: Sequence[str]) -> list[Record]:
    records = read_records(path, read_text(path), required)
    if records is None:
        raise InputError(f"{path} lacks the columns {', '.join(required)}")
    return records


def read_records(path: Path, text: str, required: Sequence[str]) -> list[Record] | None:
    """The rows under the first line that names the required columns; None if no line does."""
    try:
        return _find_records(path, text.split("\n"), required)
    except csv.Error as error:
        raise InputError(f"{path} cannot be read as CSV: {error}") from error


def _find_records(path: Path, lines: list[str], required: Sequence[str]) -> list[Record] | None:
    for start, line in enumerate(lines):
        if not all(name in _column_name(line) for name in required):
            continue
        for delimiter in ",;\t|":
            header = [_column_name(cell) for cell in next(csv.reader([line], delimiter=delimiter))]
            if set(required) <= set(header):
                return _records(path, lines, start + 1, header, delimiter)
    return None


def _column_name(cell: str) -> str:
    return re.sub(r"[\s-]+", "_", cell.strip().strip('"#').strip().lower())


def _records(
    path: Path, lines: list[str], start: int, header: list[str], delimiter: str
) -> list[Record]:
    records = []
    reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True)
    for row in reader:
        place = f"{path}, line {start + reader.line_num}"
        cells = [cell.strip() for cell in row]
        # Files that were joined end to end repeat their header.
        if not any(cells) or cells[0].startswith("#") or list(map(_column_name, cells)) == header:
            continue
        if any(cells[len(header) :]):
            raise InputError(f"{place}: {len(cells)} values for {len(header)} columns")
        records.append(Record(place, dict(zip(header, cells, strict=False)), delimiter != ","))
    if not records:
        raise InputError(f"{path} has no rows under its header")
    return records

"""Reads existing results: whole logs, a CSV table, or the lines that grep found."""

import re
from pathlib import Path

from ..errors import InputError
from ..text_files import Record, read_records, read_text
from .cases import Case, atoms_in_cube
from .physics import Physics, physics_of_log
from .printout import read_printout, record_energy

_RUN_START = r"Command Line Parameters|: CoMD \S+ on "  # CoMD 1.1's, and ours
_WHOLE_LOG = re.compile(f"{_RUN_START}|Simulation Validation|Simulation too small")
_GREP_LINE = re.compile(r"^\s*(.+?):(?:\d+:)?\s*(Final\s+energy.*)")
_SIZE_IN_NAME = re.compile(r"(?<![a-z])n[-_=]?(\d+)", re.I)


def read_cases(path: Path, physics: Physics) -> list[Case]:
    """`physics` is what the user says of the runs; a whole log adds what it says itself."""
    text = read_text(path).replace("\N{NO-BREAK SPACE}", " ")
    if not _WHOLE_LOG.search(text):
        if records := read_records(path, text, ("n", "final_energy")):
            return [_table_case(record, physics) for record in records]
        if cases := _grep_cases(path, text, physics):
            return cases
    # A batch job's output holds many runs.
    before, *runs = re.split(_RUN_START, text)
    runs = [before + "".join(runs[:1]), *runs[1:]]
    return [_log_case(path, run, physics | physics_of_log(run)) for run in runs]


def _table_case(record: Record, physics: Physics) -> Case:
    size = record.number("n")
    if not size.is_integer() or size < 1:
        raise InputError(f"{record.place}: n is {record.cells['n']}, not a whole number above zero")
    n = int(size)
    case = Case(f"n={n}", n, atoms_in_cube(n), physics, rate=record.optional_number("atoms_per_us"))
    record_energy(case, record.optional_number("final_energy"))
    return case


def _grep_cases(path: Path, text: str, physics: Physics) -> list[Case]:
    cases = []
    for number, line in enumerate(text.split("\n"), start=1):
        if match := _GREP_LINE.match(line):
            n = _size_in_name(match[1])
            if n is None:
                raise InputError(
                    f"{path}, line {number}: no size in the name {match[1]!r}; "
                    "name it like eam.n13.log"
                )
            cases.append(Case(match[1], n, atoms_in_cube(n), physics))
            read_printout(cases[-1], match[2])
    return cases


def _log_case(path: Path, text: str, physics: Physics) -> Case:
    if text.count("Final energy") > 1:
        raise InputError(
            f"{path} has several final energies that cannot be told apart; "
            "give whole logs, or the lines of grep -H"
        )
    case = Case(str(path), *_size_of_log(path, text), physics, log=path)
    read_printout(case, text)
    if "Final energy" not in text and not _WHOLE_LOG.search(text):
        case.failures.append("not a CoMD log, grep lines, or CSV with columns n and final_energy")
    if case.passed and case.atoms is None:
        case.failures.append("neither the log nor its name (like eam.n13.log) gives the size")
    return case


def _size_of_log(path: Path, text: str) -> tuple[int | None, int | None]:
    """The cells along an edge, if the box is a cube, and the number of atoms."""
    ours = re.search(r"(\d+) x (\d+) x (\d+) fcc cells", text)
    edges = list(map(int, ours.groups() if ours else re.findall(r"\sn[xyz]: +(\d+)", text)))
    count = re.search(r"atom count\s*: (\d+)", text)
    if len(edges) == 3:
        return edges[0] if len(set(edges)) == 1 else None, 4 * edges[0] * edges[1] * edges[2]
    if count:
        atoms = int(count[1])
        edge = round((atoms / 4) ** (1 / 3))
        return edge if atoms_in_cube(edge) == atoms else None, atoms
    n = _size_in_name(str(path))
    return n, n and atoms_in_cube(n)


def _size_in_name(name: str) -> int | None:
    """The number after the last n in the path, or else the only number in the file's name."""
    numbers = _SIZE_IN_NAME.findall(name)[-1:] or re.findall(r"\d+", Path(name).name)
    return (int(numbers[0]) or None) if len(set(numbers)) == 1 else None

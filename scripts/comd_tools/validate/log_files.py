"""Reads existing results: whole logs, a JSON report, a CSV table, or the lines that grep found."""

import re
from pathlib import Path

from ..command_line import LARGEST_SIZE
from ..errors import InputError
from ..text_files import Record, read_records, read_text
from .cases import Case, atoms_in_cube, size_of_box
from .physics import Physics, combined, physics_of_log
from .printout import COUNT, read_printout
from .report_files import report_case
from .soundness import Account, examine

_RUN_START = r"Command Line Parameters|: CoMD \S+ on "  # CoMD 1.1's, and ours
_WHOLE_LOG = re.compile(f"{_RUN_START}|Simulation Validation|Simulation too small")
_GREP_LINE = re.compile(r"^\s*(.+?):(?:\d+:)?\s*(Final\s+energy.*)")
_SIZE_IN_NAME = re.compile(r"(?<![a-z])n[-_=]?(\d+)", re.I)
_JSON = re.compile(r'\s*\{\s*("|\}|$)')
_REFUSAL = re.compile(r"CoMD: error: .*")
# What a launcher, a batch system or a shell says of a run that it could not start or had to end.
_MISHAP = re.compile(
    r"(?:CoMD|srun|slurmstepd): error|mpi(?:run|exec) (?:was unable|noticed|detected|has exited)"
    r"|not enough slots|CoMD\S*: (?:command not found|not found|No such file|Permission denied)"
    r"|error while loading shared libraries|Segmentation fault|Illegal instruction|core dumped"
    r"|\d Killed\b"
)


def read_cases(path: Path, physics: Physics) -> list[Case]:
    """`physics` is what the user says of the runs; a whole log adds what it says itself."""
    text = read_text(path).replace("\N{NO-BREAK SPACE}", " ")
    if _JSON.match(text):
        return [report_case(path, text, physics)]
    if not _WHOLE_LOG.search(text):
        if records := read_records(path, text, ("n", "final_energy")):
            return [_table_case(record, physics) for record in records]
        if cases := _grep_cases(path, text, physics):
            return cases
    # A batch job's output holds many runs.
    before, *runs = re.split(f"(?={_RUN_START})", text)
    runs = [before + "".join(runs[:1]), *runs[1:]]
    return [
        case
        for run in runs
        for case in _log_cases(path, run, combined(physics, physics_of_log(run)))
    ]


def _table_case(record: Record, physics: Physics) -> Case:
    size = record.number("n")
    if not size.is_integer() or not 1 <= size <= LARGEST_SIZE:
        raise InputError(
            f"{record.place}: n is {record.cells['n']}, "
            f"not a whole number from 1 to {LARGEST_SIZE:,}"
        )
    n = int(size)
    case = Case(f"n={n}", n, atoms_in_cube(n), physics, rate=record.optional_number("atoms_per_us"))
    initial, final = map(record.optional_number, ("initial_energy", "final_energy"))
    examine(case, Account(initial, final))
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


def _log_cases(path: Path, text: str, physics: Physics) -> list[Case]:
    """A run that never began has no heading, so its complaint lies in another run's text."""
    complaints = _REFUSAL.findall(text)
    cases = []
    if not complaints or "Final energy" in text or _WHOLE_LOG.search(text):
        cases.append(_log_case(path, text, physics))
    # After a run that failed or was too small, a launcher's complaint is about that run.
    if not complaints and cases[0].passed:
        complaints = [line.strip() for line in text.split("\n") if _MISHAP.search(line)][:1]
    return cases + [
        Case(str(path), log=path, failures=[f"a run was refused or broke off: {complaint[:200]}"])
        for complaint in complaints
    ]


def _log_case(path: Path, text: str, physics: Physics) -> Case:
    if text.count("Final energy") > 1:
        raise InputError(
            f"{path} has several final energies that cannot be told apart; "
            "give whole logs, or the lines of grep -H"
        )
    case = Case(str(path), *_size_of_log(path, text), physics, log=path)
    read_printout(case, text)
    if "Final energy" not in text and not _WHOLE_LOG.search(text):
        case.failures.append(
            "not a CoMD log or JSON report, grep lines, or CSV with n and final_energy"
        )
    if case.passed and not case.atoms:
        case.failures.append("neither the log nor its name (like eam.n13.log) gives the size")
    return case


def _size_of_log(path: Path, text: str) -> tuple[int | None, int | None]:
    """The cells along an edge, if the box is a cube, and the number of atoms."""
    ours = re.search(rf"\b{COUNT} x {COUNT} x {COUNT} fcc cells", text)
    edges = list(map(int, ours.groups() if ours else re.findall(rf"\sn[xyz]: +{COUNT}", text)))
    count = re.search(rf"atom count\s*: {COUNT}", text)
    if len(edges) == 3:
        return size_of_box(edges)
    if count:
        atoms = int(count[1])
        edge = round((atoms / 4) ** (1 / 3))
        return edge if atoms_in_cube(edge) == atoms else None, atoms
    n = _size_in_name(str(path))
    return n, n and atoms_in_cube(n)


def _size_in_name(name: str) -> int | None:
    """The number after the last n in the path, or else the only number in the file's name."""
    numbers = _SIZE_IN_NAME.findall(name)[-1:] or re.findall(r"\d+", Path(name).name)
    is_size = len(set(numbers)) == 1 and 1 <= float(numbers[0]) <= LARGEST_SIZE
    return int(float(numbers[0])) if is_size else None

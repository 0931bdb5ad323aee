"""Reads what any CoMD variant prints."""

import math
import re

from .cases import Case
from .soundness import Account, Row, examine

COUNT = r"(\d{1,30})\b"  # bounded, so that it fits a float

_ENERGY = r" +(-?\d+\.\d+)"
_ROW = re.compile(rf"\b{COUNT} +[\d.]+{_ENERGY * 3}(?: +[\d.]+){{2}} +{COUNT}[ \t]*$", re.M)
_VERDICT = re.compile(r"Verdict\s+: (PASS|WARN|FAIL).*((?:\n.*?  - .*)*)")
# Only our program has anything but four atoms to a cell.
_COUNT_UNLESS_FCC = re.compile(rf"Total atoms +: {COUNT}\n.*Taken from +: (?!.* fcc cells of )")


def read_printout(case: Case, text: str, problem: str | None = None) -> None:
    """`problem` is how the process went wrong, where that is known."""
    if "Simulation too small" in text and "Final energy" not in text:
        case.skipped = "the program says: Simulation too small"
        return
    case.rate = _number(r"Average atom rate:\s+(\S+)", text)
    if checksum := re.search(r"State checksum\s+: ([0-9a-f]{16})", text):
        case.checksum = checksum[1]
    if count := _COUNT_UNLESS_FCC.search(text):
        case.atoms = int(count[1])
    account = _account(text)
    examine(case, account, problem)
    if lost := re.search(r"-?\b\d+ atoms lost", text):
        case.failures.append(lost[0])
    elif not case.failures and (missing := _missing_ending(text, account)):
        case.failures.append(f"the log is cut off before its {missing}")


def _account(text: str) -> Account:
    rows = _ROW.findall(text)
    verdict = _VERDICT.search(text)
    counts = [
        *re.findall(rf", atom count\s*: {COUNT}", text),
        *(row[-1] for row in rows),
        *re.findall(rf"Final atom count\s*: {COUNT}", text),
    ]
    return Account(
        _number(r"Initial energy\s*:\s*([^\s,]+)", text),
        _number(r"Final energy\s*:\s*(\S+)", text),
        [Row(int(step), *map(float, energies)) for step, *energies, _ in rows],
        list(map(int, counts)),
        verdict[1] if verdict else None,
        [reason.strip() for reason in re.findall(r"  - (.*)", verdict[2])] if verdict else [],
    )


def _missing_ending(text: str, account: Account) -> str | None:
    """What could still have condemned the run comes after its final energy."""
    if re.search(r": CoMD \S+ on |State checksum", text) and not account.verdict:
        return "verdict"
    if "Simulation Validation" in text and not re.search(r"Final atom count\s*: \d+\D", text):
        return "final atom count"
    return None


def _number(pattern: str, text: str) -> float | None:
    match = re.search(pattern, text)
    try:
        return float(match[1]) if match else None
    except ValueError:
        return math.nan

"""Presents verdicts as a table, as JSON and as JUnit XML."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from ..reporting import Column, print_table, printable, write_json
from .cases import Case

_COLUMNS = (
    Column("name", "case"),
    Column("atoms", "atoms", "d"),
    Column("final_energy", "final energy", ".12f"),
    Column("energy_error", "error", "+.1e"),
    Column("atoms_per_us", "atoms/us", ".2f"),
    Column("checksum", "checksum"),
    Column("verdict", "verdict"),
    Column("reason", "reason"),
)


def summary(cases: Sequence[Case]) -> str:
    counts = Counter(case.verdict for case in cases)
    verdicts = [verdict for verdict in ("PASS", "WARN", "FAIL", "SKIP") if counts[verdict]]
    return ", ".join(f"{counts[verdict]} {verdict}" for verdict in verdicts)


def print_cases(cases: Sequence[Case]) -> None:
    print_table(_COLUMNS, [_fields(case) for case in cases])
    print(f"\n{summary(cases)}")


def write_cases_as_json(path: Path, cases: Sequence[Case]) -> None:
    write_json(path, {"cases": [_fields(case) for case in cases]})


def write_cases_as_junit(path: Path, suite_name: str, cases: Sequence[Case]) -> None:
    counts = Counter(case.verdict for case in cases)
    root = ElementTree.Element("testsuites")
    totals = {"tests": len(cases), "failures": counts["FAIL"], "skipped": counts["SKIP"]}
    attributes = {key: str(count) for key, count in totals.items()}
    suite = ElementTree.SubElement(root, "testsuite", attributes, name=suite_name)
    for case in cases:
        name, seconds = printable(case.name), f"{case.seconds or 0:.3f}"
        test = ElementTree.SubElement(
            suite, "testcase", classname=suite_name, name=name, time=seconds
        )
        reason = printable(case.reason)
        if case.passed:
            ElementTree.SubElement(test, "system-out").text = f"{case.verdict}: {reason}"
        else:
            ElementTree.SubElement(test, "skipped" if case.skipped else "failure", message=reason)
    ElementTree.indent(root)
    ElementTree.ElementTree(root).write(path, encoding="utf-8", xml_declaration=True)


def _fields(case: Case) -> dict[str, Any]:
    return {
        "n": case.n,
        "verdict": case.verdict,
        "reason": case.reason,
        "name": case.name,
        "atoms": case.atoms,
        "final_energy": case.final_energy,
        "energy_error": case.energy_error,
        "atoms_per_us": case.rate,
        "checksum": case.checksum,
        "seconds": case.seconds,
        "log": case.log and str(case.log),
    }

"""Holds one run of our program to the bundled figures: equal bits alone may be equally wrong."""

from ..program import Report
from .cases import Case
from .judge import judge
from .physics import read_command
from .reference import read_references


def judge_by_bundled_figures(report: Report) -> Case:
    """Goes by the flags that were given, not by those that the program says it understood."""
    cells, physics = read_command(report.flags)
    n = int(cells[0]) if len(set(cells)) == 1 and cells[0].isdecimal() else None
    results = report.results
    case = Case("", n, results["atoms"], physics, results["final_energy"])
    case.checksum = results["checksum"]
    if not physics:
        judge([case], read_references())
    return case

"""Holds a benchmark's result to the bundled figures, since a wrong run may well be a fast one."""

from pathlib import Path

from ..errors import RunError
from ..program import Report
from ..text_files import read_table
from ..validate.bundled import judge_by_bundled_figures
from ..validate.physics import read_command
from .workloads import Workload

CHECKSUMS = Path(__file__).with_name("checksums.csv")


def hold_to_figures(report: Report) -> str | None:
    """Says what the run matches, or None where no figure applies. Raises RunError if it differs."""
    for record in read_table(CHECKSUMS, ("workload", "steps", "checksum")):
        flags = Workload.parse(record.cells["workload"]).flags(int(record.number("steps")))
        if read_command(flags) == read_command(report.flags):
            found, expected = report.results["checksum"], record.cells["checksum"]
            if found != expected:
                raise RunError(f"the checksum is {found}; the reference checksum is {expected}")
            return "matches the reference"
    case = judge_by_bundled_figures(report)
    if case.failures:
        raise RunError(case.reason)
    return case.support or None

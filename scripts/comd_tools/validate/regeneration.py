"""Runs the default case for new reference figures."""

from collections.abc import Iterator, Sequence

from ..errors import RunError
from ..launch import Layout
from ..program import Program, box_flags
from ..reporting import progress
from .cases import Case, atoms_in_cube
from .physics import DEFAULT_STEPS

# A default run fails unless it gives the old figure, which is built into the program. A run that
# is one step longer does not, and its row for the step before holds the new figure.
_ONE_STEP_MORE = ("-N", str(DEFAULT_STEPS + 1), "-n", str(DEFAULT_STEPS))


def fresh_cases(program: Program, sizes: Sequence[int], flags: Sequence[str]) -> Iterator[Case]:
    for index, n in enumerate(sizes, start=1):
        case = Case(f"n={n}", n, atoms_in_cube(n))
        words = ["-e", *box_flags(n, n, n), *flags, *_ONE_STEP_MORE]
        try:
            report = program.report(f"eam.n{n}", Layout(), words)
            case.rate = report.results["atoms_per_us"]
            for row in report.rows:
                if row["step"] == DEFAULT_STEPS:
                    case.final_energy, case.checksum = row["total_energy"], row["checksum"]
        except RunError as error:
            case.failures.append(str(error))
        progress(f"[{index}/{len(sizes)}] {case.name}: {case.reason or case.checksum}")
        yield case

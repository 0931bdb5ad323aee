"""Runs the default case for new reference figures."""

from collections.abc import Iterator, Sequence

from ..errors import RunError
from ..launch import Layout
from ..program import Program, box_flags
from ..reporting import progress
from .cases import Case, atoms_in_cube


def fresh_cases(program: Program, sizes: Sequence[int], flags: Sequence[str]) -> Iterator[Case]:
    for index, n in enumerate(sizes, start=1):
        case = Case(f"n={n}", n, atoms_in_cube(n))
        words = ["-e", *box_flags(n, n, n), *flags]
        try:
            report = program.report(f"eam.n{n}", Layout(), words)
            results = report.results
            case.final_energy, case.checksum = results["final_energy"], results["checksum"]
            case.rate = results["atoms_per_us"]
        except RunError as error:
            case.failures.append(str(error))
        progress(f"[{index}/{len(sizes)}] {case.name}: {case.reason or case.checksum}")
        yield case

"""Runs the cubic EAM case at many sizes, relying only on what every CoMD variant has."""

from collections.abc import Iterator, Sequence

from ..program import box_flags
from ..reporting import progress
from ..runner import Runner
from .cases import Case, atoms_in_cube
from .physics import combined, physics_of_flags, physics_of_log
from .printout import read_printout


def run_sweep(
    runner: Runner, program: Sequence[str], sizes: Sequence[int], flags: Sequence[str]
) -> Iterator[Case]:
    physics = physics_of_flags(flags)
    for index, n in enumerate(sizes, start=1):
        run = runner.run(f"eam.n{n}", [*program, "-e", *box_flags(n, n, n), *flags])
        # What was asked as the default run is judged as that, whatever the program makes of it.
        job = combined(physics, physics_of_log(run.text)) if physics else physics
        case = Case(f"n={n}", n, atoms_in_cube(n), job, seconds=run.seconds, log=run.log)
        read_printout(case, run.text, run.problem)
        outcome = f"{case.final_energy:.12f}" if case.passed else case.reason
        progress(f"[{index}/{len(sizes)}] {case.name}: {outcome} ({run.seconds:.1f} s)")
        yield case

"""The subcommands. Each returns the exit status."""

import os
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from ..command_line import protect_inputs
from ..errors import InputError
from ..launch import Launcher
from ..locations import find_program
from ..program import Program
from ..reporting import progress
from ..runner import Runner
from . import report
from .cases import Case
from .compare import Comparison
from .judge import judge
from .log_files import read_cases
from .physics import physics_of_flags
from .plot import plot_cases
from .reference import Reference, read_references, write_references
from .regeneration import fresh_cases
from .sweep import run_sweep
from .variants import all_variants

# Speed does not matter here, so any grid may run on any machine, with its threads unpinned.
DEFAULT_LAUNCHER = ("mpirun", "--oversubscribe", "--bind-to", "none")


def sweep(arguments: Namespace) -> int:
    program, runner = arguments.program or find_program(), Runner.from_arguments(arguments)
    cases = run_sweep(runner, program, arguments.sizes, arguments.flags)
    return _judge_and_report(arguments, _until_interrupted(cases))


def logs(arguments: Namespace) -> int:
    protect_inputs(arguments.files, [arguments.json, arguments.junit, arguments.plot])
    physics = physics_of_flags(arguments.flags)
    cases = [case for path in arguments.files for case in read_cases(path, physics)]
    return _judge_and_report(arguments, sorted(cases, key=lambda case: case.atoms or 0))


def compare(arguments: Namespace) -> int:
    # With more threads than cores, those that spin while waiting slow a run a hundredfold.
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")
    program = Program.from_arguments(arguments, DEFAULT_LAUNCHER)
    comparison = Comparison(program, arguments.size, arguments.flags, not arguments.no_reference)
    backends, skipped = arguments.backends or ["openmp", "cuda"], []
    # A back end that the user named has to run; otherwise a burn-in could pass without its GPU.
    if not arguments.backends and (problem := comparison.why_unavailable("cuda")):
        backends, skipped = ["openmp"], [Case("cuda", arguments.size, skipped=problem)]
    variants = all_variants(backends, arguments.grids, arguments.threads)
    return _report(
        arguments, comparison.run(variants, arguments.repeat, arguments.minutes) + skipped
    )


def reference(arguments: Namespace) -> int:
    if physics_of_flags(arguments.flags):
        raise InputError("the reference is the default run, but the flags after -- may change it")
    bundled = read_references()
    # Only what another program vouches for may judge the figures that replace the rest.
    confirmed = {n: replace(old, checksum=None) for n, old in bundled.items() if old.witnesses}
    words = arguments.program or find_program()
    program = Program(words, Launcher(None, ()), Runner.from_arguments(arguments))
    cases = _until_interrupted(fresh_cases(program, arguments.sizes, arguments.flags))
    judge(cases, confirmed)
    report.print_cases(cases)
    witnesses = {n: old.witnesses for n, old in confirmed.items()}
    fresh = {
        case.n: Reference(case.final_energy, case.checksum, witnesses.get(case.n, ()))
        for case in cases
        if case.passed and case.n and case.final_energy and case.checksum
    }
    if len(fresh) < len(arguments.sizes):
        progress("Nothing was written: every size must run and pass.")
        return 1
    write_references(arguments.output, bundled | fresh)
    print(f"Wrote {arguments.output}")
    return 0


def _until_interrupted(cases: Iterator[Case]) -> list[Case]:
    finished = []
    with suppress(KeyboardInterrupt):
        for case in cases:
            finished.append(case)
    return finished


def _judge_and_report(arguments: Namespace, cases: Sequence[Case]) -> int:
    judge(cases, {} if arguments.no_reference else read_references(), arguments.scatter)
    return _report(arguments, cases)


def _report(arguments: Namespace, cases: Sequence[Case]) -> int:
    title = f"comd-validate {arguments.command}"
    report.print_cases(cases)
    if arguments.json:
        report.write_cases_as_json(arguments.json, cases)
    if arguments.junit:
        report.write_cases_as_junit(arguments.junit, title, cases)
    if arguments.plot:
        plot_cases(arguments.plot, title, cases, by_size=arguments.command != "compare")
    judged = [case for case in cases if not case.skipped]
    if cases and not judged:
        progress("Every case was skipped, so nothing was validated.")
    return 0 if judged and all(case.passed for case in judged) else 1

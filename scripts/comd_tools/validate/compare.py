"""Runs one case in several ways, again and again if asked, and demands equal checksums."""

import itertools
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from ..errors import RunError
from ..launch import Layout
from ..program import Program, Report, box_flags
from ..reporting import progress
from .bundled import judge_by_bundled_figures
from .cases import Case
from .mismatch import first_differing_step, locate
from .rates import flag_rates
from .variants import Variant


class _Outcome(NamedTuple):
    variant: Variant
    report: Report
    case: Case


@dataclass
class Comparison:
    program: Program
    n: int
    extra_flags: Sequence[str]
    use_references: bool
    _cases: list[Case] = field(default_factory=list)
    _baseline: _Outcome | None = None  # the first run with nothing against it
    _uncompared: list[_Outcome] = field(default_factory=list)  # for want of a baseline
    _located: set[Variant] = field(default_factory=set)

    @property
    def _flags(self) -> list[str]:
        return ["-e", *box_flags(self.n, self.n, self.n), *self.extra_flags]

    def why_unavailable(self, backend: str) -> str | None:
        flags = [*self._flags, "--backend", backend, "--plan"]
        return self.program.run(f"{backend}.plan", Layout(), flags).problem

    def run(self, variants: Sequence[Variant], repeat: int, minutes: float) -> list[Case]:
        """Goes round the variants until both the count and the time are reached."""
        deadline = time.monotonic() + 60 * minutes
        with suppress(KeyboardInterrupt):
            for round_number in itertools.count(1):
                for variant in variants:
                    case = self._run_case(variant, round_number)
                    progress(f"[{len(self._cases)}] {case.name}: {case.verdict}, {case.reason}")
                # One run alone has been compared with nothing.
                enough = round_number >= repeat and len(self._cases) > 1
                if (enough and time.monotonic() >= deadline) or self._baseline is None:
                    break
        return self._cases

    def _run_case(self, variant: Variant, round_number: int) -> Case:
        name = f"{variant.name}.{round_number}"
        case = Case(name, self.n, log=self.program.runner.folder / f"{name}.log")
        try:
            report = self.program.any_report(name, variant.layout, [*self._flags, *variant.flags])
        except RunError as error:
            case.failures.append(str(error))
        else:
            self._read(case, report)
            self._uncompared.append(outcome := _Outcome(variant, report, case))
            self._baseline = self._baseline or (outcome if case.passed else None)
        self._cases.append(case)
        while self._baseline and self._uncompared:
            self._compare(self._baseline, self._uncompared.pop(0))
        return case

    def _read(self, case: Case, report: Report) -> None:
        if report.problem:
            case.failures.append(report.problem)
            return
        results = report.results
        case.atoms, case.checksum = results["atoms"], results["checksum"]
        case.final_energy, case.rate = results["final_energy"], results["atoms_per_us"]
        case.seconds = report.run.seconds
        if results["verdict"] == "WARN":
            case.warnings += results["reasons"]
        flag_rates([case])
        if self.use_references:
            judged = judge_by_bundled_figures(report)
            case.failures += judged.failures
            case.support, case.energy_error = judged.support, judged.energy_error

    def _compare(self, baseline: _Outcome, outcome: _Outcome) -> None:
        first, (variant, report, case) = baseline.variant, outcome
        if case.final_energy is not None:
            case.energy_error = case.final_energy - baseline.report.results["final_energy"]
        step = first_differing_step(baseline.report, report)
        if step is None and case.checksum in (None, baseline.case.checksum):
            likeness = "the baseline" if outcome is baseline else f"same bits as {first.name}"
            case.support = "; ".join(filter(None, [likeness, case.support]))
            return
        when = "at the end" if step is None else f"by step {step}"
        case.failures.append(f"the checksum differs from that of {first.name} {when}")
        if variant not in self._located:  # once is enough in a long burn-in
            self._located.add(variant)
            case.failures.append(locate(self.program, self._flags, (first, variant)))

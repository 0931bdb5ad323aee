"""Runs one case in several ways, again and again if asked, and demands equal checksums."""

import itertools
import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from ..errors import RunError
from ..launch import Layout
from ..program import Program, Report, box_flags
from ..reporting import progress
from .cases import Case
from .mismatch import first_differing_step, locate
from .variants import Variant


@dataclass
class Comparison:
    program: Program
    n: int
    extra_flags: Sequence[str]
    _baseline: tuple[Variant, Report] | None = None  # the first run that ended well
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
        cases: list[Case] = []
        for round_number in itertools.count(1):
            for variant in variants:
                cases.append(case := self._run_case(variant, round_number))
                progress(f"[{len(cases)}] {case.name}: {case.verdict}, {case.reason}")
            # One run alone has been compared with nothing.
            finished = round_number >= repeat and len(cases) > 1 and time.monotonic() >= deadline
            if finished or self._baseline is None:
                break
        return cases

    def _run_case(self, variant: Variant, round_number: int) -> Case:
        name = f"{variant.name}.{round_number}"
        case = Case(name, self.n, log=self.program.runner.folder / f"{name}.log")
        try:
            report = self.program.report(name, variant.layout, [*self._flags, *variant.flags])
        except RunError as error:
            case.failures.append(str(error))
            return case
        results = report.results
        case.atoms, case.checksum = results["atoms"], results["checksum"]
        case.final_energy, case.rate = results["final_energy"], results["atoms_per_us"]
        case.seconds = report.run.seconds
        if results["verdict"] == "WARN":
            case.warnings += results["reasons"]
        self._judge(case, variant, report)
        return case

    def _judge(self, case: Case, variant: Variant, report: Report) -> None:
        self._baseline = first, expected = self._baseline or (variant, report)
        case.energy_error = report.results["final_energy"] - expected.results["final_energy"]
        step = first_differing_step(expected, report)
        if step is None and case.checksum == expected.results["checksum"]:
            case.support = "the baseline" if report is expected else f"same bits as {first.name}"
            return
        when = "at the end" if step is None else f"by step {step}"
        case.failures.append(f"the checksum differs from that of {first.name} {when}")
        if variant not in self._located:  # once is enough in a long burn-in
            self._located.add(variant)
            case.failures.append(locate(self.program, self._flags, (first, variant)))

"""One run and what is known against it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from .physics import Physics


def atoms_in_cube(n: int) -> int:
    return 4 * n**3


def size_of_box(cells: Sequence[int]) -> tuple[int | None, int]:
    """The fcc cells along an edge, if the box is a cube, and the number of atoms."""
    return cells[0] if len(set(cells)) == 1 else None, 4 * math.prod(cells)


@dataclass
class Case:
    name: str
    n: int | None = None  # unit cells along each edge; None unless the box is a cube
    atoms: int | None = None
    physics: Physics = frozenset()
    final_energy: float | None = None  # eV/atom
    energy_error: float | None = None  # from the value that it was judged against
    tolerance: float | None = None  # the largest error that would have passed
    swing: float = 0  # sets the scatter between sizes when the physics is not the default
    drifts: bool = False  # its total energy moved more than a sound run's does
    audited: bool = False  # the program checked the run, and gave a verdict
    rate: float | None = None  # atoms/us
    checksum: str | None = None
    seconds: float | None = None
    log: Path | None = None
    skipped: str | None = None
    failures: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    support: str = ""  # why it passes

    @property
    def verdict(self) -> str:
        if self.skipped:
            return "SKIP"
        return "FAIL" if self.failures else "WARN" if self.warnings else "PASS"

    @property
    def passed(self) -> bool:
        return not self.skipped and not self.failures

    @property
    def reason(self) -> str:
        return self.skipped or "; ".join(self.failures + self.warnings) or self.support

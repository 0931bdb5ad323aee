"""The ways of running one case that must all give the same bits."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass

from ..launch import Layout

Grid = tuple[int, ...]


@dataclass(frozen=True)
class Variant:
    backend: str
    grid: Grid
    threads: int | None

    @property
    def name(self) -> str:
        threads = f"-t{self.threads}" if self.threads else ""
        return f"{self.backend}-{'x'.join(map(str, self.grid))}{threads}"

    @property
    def layout(self) -> Layout:
        return Layout(math.prod(self.grid), self.threads)

    @property
    def flags(self) -> list[str]:
        i, j, k = map(str, self.grid)
        return ["--backend", self.backend, "-i", i, "-j", j, "-k", k]


def all_variants(
    backends: Sequence[str], grids: Sequence[Grid], threads: Sequence[int]
) -> list[Variant]:
    return [
        Variant(backend, grid, count)
        for backend, grid in itertools.product(backends, grids)
        for count in (threads if backend == "openmp" else [None])
    ]

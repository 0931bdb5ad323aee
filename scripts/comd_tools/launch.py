"""Builds the command that starts a program on some ranks and threads."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Layout:
    ranks: int = 1
    threads: int | None = None  # for each rank; None leaves it to the user's environment

    @property
    def environment(self) -> dict[str, str]:
        return {} if self.threads is None else {"OMP_NUM_THREADS": str(self.threads)}


@dataclass(frozen=True)
class Launcher:
    chosen: Sequence[str] | None
    default: Sequence[str]

    def words(self, layout: Layout) -> list[str]:
        """The user's launcher starts single ranks too: it may be the way to the compute node."""
        if self.chosen is None and layout.ranks == 1:
            return []
        words = list(self.chosen or self.default)
        if not any("{ranks}" in word for word in words):
            words += ["-n", "{ranks}"]
        ranks, threads = str(layout.ranks), str(layout.threads or 1)
        return [word.replace("{ranks}", ranks).replace("{threads}", threads) for word in words]

"""Builds the command that starts a program on some ranks and threads."""

import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache


@cache
def _is_open_mpi(launcher: str) -> bool:
    try:
        answer = subprocess.run([launcher, "--version"], capture_output=True, timeout=60)
    except (OSError, subprocess.TimeoutExpired):
        return False  # the run itself will say what is wrong
    return b"open-mpi.org" in answer.stdout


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
    default: Sequence[str]  # with the flags that Open MPI needs, and no other MPI knows

    def words(self, layout: Layout) -> list[str]:
        """The user's launcher starts single ranks too: it may be the way to the compute node."""
        if self.chosen is None and layout.ranks == 1:
            return []
        words = list(self.chosen or self._found(layout))
        if not any("{ranks}" in word for word in words):
            words += ["-n", "{ranks}"]
        ranks, threads = str(layout.ranks), str(layout.threads or 1)
        return [word.replace("{ranks}", ranks).replace("{threads}", threads) for word in words]

    def _found(self, layout: Layout) -> Sequence[str]:
        if not _is_open_mpi(self.default[0]):
            return self.default[:1]
        # It would tie all threads of a rank to one core.
        unbind = (layout.threads or 1) > 1 and "--bind-to" not in self.default
        return [*self.default, "--bind-to", "none"] if unbind else self.default

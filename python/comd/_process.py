"""What the package does for the processes that multiprocessing starts."""

import multiprocessing
import os
import re

from . import _native


def keep_forks_working() -> None:
    """A forked child lacks its parent's OpenMP threads, and would wait for them for ever."""
    os.register_at_fork(before=_native.end_threads)


def card_turn() -> int | None:
    """Workers are numbered from 1 in their names, and take the GPUs in that order."""
    number = re.search(r"[1-9]\d{0,8}$", multiprocessing.current_process().name)
    return int(number[0]) - 1 if number and multiprocessing.parent_process() else None

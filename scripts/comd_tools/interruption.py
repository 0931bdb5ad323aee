"""Turns the signals that ask a tool to stop into one KeyboardInterrupt."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager

_requested = False
_postponing = False


def catch_signals() -> None:
    """Runs have sessions of their own, so no signal from the terminal reaches them."""
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT):
        if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, _request)


def requested() -> bool:
    return _requested


@contextmanager
def postponed() -> Iterator[None]:
    """For work that would leave a process behind if it were cut short."""
    global _postponing
    earlier, _postponing = _requested, True
    try:
        yield
    finally:
        _postponing = False
        if _requested and not earlier:
            raise KeyboardInterrupt


def _request(*_: object) -> None:
    """Only the first counts: a second would break off the clearing up."""
    global _requested
    earlier, _requested = _requested, True
    if not earlier and not _postponing:
        raise KeyboardInterrupt

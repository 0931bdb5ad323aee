import sys
import time


class Progress:
    """Says on stderr how far a long call has come. A short one prints nothing."""

    QUIET_SECONDS = 3

    def __init__(self, steps: int | None, shown: bool) -> None:
        self._steps = steps
        self._start = time.monotonic()
        self._next = self._start + self.QUIET_SECONDS if shown and sys.stderr else float("inf")
        self._in_place = (
            shown and bool(sys.stderr) and (sys.stderr.isatty() or "ipykernel" in sys.modules)
        )
        self._width = 0
        self.before = 0  # the steps of the pieces so far

    def __call__(self, done: int) -> None:
        done += self.before
        now = time.monotonic()
        if now < self._next or done == 0:
            return
        self._next = now + (0.5 if self._in_place else 30)
        if self._steps is None:
            text = f"comd: iteration {done:,}"
        else:
            left = (now - self._start) * (self._steps / done - 1)
            text = f"comd: step {done:,} of {self._steps:,}, about {left:,.0f} s left"
        if self._in_place:
            self._width = max(self._width, len(text))
        print(
            text.ljust(self._width),
            end="\r" if self._in_place else "\n",
            file=sys.stderr,
            flush=True,
        )

    def clear(self) -> None:
        if self._width:
            print(" " * self._width, end="\r", file=sys.stderr, flush=True)

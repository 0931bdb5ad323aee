class InputError(ValueError):
    """The job cannot be run as asked. The program would exit with status 2."""


class AtomsOverlap(InputError):  # noqa: N818
    """Two atoms lie in nearly one place."""


class WriteFailed(OSError, InputError):  # noqa: N818
    """A file could not be written. The steps were taken, and the simulation can go on."""


class CheckFailed(RuntimeError):  # noqa: N818
    """A self-check has failed, so there is no result. The program would say FAIL."""

    step: int
    atom: int | None
    """The id of the atom that the check points to, if it points to one."""


class OutOfRange(CheckFailed):
    """Two atoms have come so close that a sum over their pairs has left its range."""


class SimulationWarning(UserWarning):
    """There is a result, and a reason to doubt it. The program would say WARN."""

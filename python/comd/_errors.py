class InputError(ValueError):
    """The job cannot be run as asked. The program would exit with status 2."""


class WriteFailed(OSError, InputError):  # noqa: N818
    """A file could not be written. The steps were taken, and the simulation can go on."""


class CheckFailed(RuntimeError):  # noqa: N818
    """A self-check has failed, so there is no result. The program would say FAIL."""


class SimulationWarning(UserWarning):
    """There is a result, and a reason to doubt it. The program would say WARN."""

"""The errors that the tools explain in one line."""


class InputError(Exception):
    """The command line or a file cannot be used. Ends the tool with status 2."""


class RunError(Exception):
    """One run gave no usable result. The tool reports it and carries on with the next."""


class RefusedError(RunError):
    """CoMD refused the job, and ran nothing."""

"""Molecular dynamics of metals, on CPUs and GPUs, with the same bits everywhere.

`Simulation` runs and relaxes atoms. `comd.ase.EAM` is a calculator for ASE.
"""

from ._errors import (
    AtomsOverlap,
    CheckFailed,
    InputError,
    OutOfRange,
    SimulationWarning,
    WriteFailed,
)
from ._native import version as __version__
from ._process import keep_forks_working
from ._simulation import Rows, Simulation

__all__ = [
    "AtomsOverlap",
    "CheckFailed",
    "InputError",
    "OutOfRange",
    "Rows",
    "Simulation",
    "SimulationWarning",
    "WriteFailed",
    "__version__",
]

keep_forks_working()

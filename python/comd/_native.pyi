"""The C++ library, as python/native/ binds it. `_native_mpi` is the same, on MPI's ranks."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._atoms import Arrays

version: str
ase_time_unit: float

def flags() -> list[tuple[str, str, bool, bool]]: ...
def end_threads() -> None: ...

class Handover: ...
class KeptInput: ...

class Stage:
    notes: list[str]
    failed: bool
    failed_writes: list[str]
    reasons: list[str]
    step: int
    checksum: int
    converged: bool
    minimizes: bool
    has_thermostat: bool
    time_step: float
    backend: str

    def __init__(
        self,
        flags: dict[str, list[str]],
        atoms: Arrays | None,
        handover: Handover | None,
        kept: KeptInput | None,
        communicator: int | None,
    ) -> None: ...
    def open(self) -> None: ...
    def run(
        self, steps: int, progress: Callable[[int], None]
    ) -> dict[str, NDArray[np.float64]]: ...
    def handover(self) -> Handover: ...
    def save(self, path: str) -> None: ...
    def atoms(self) -> dict[str, Any]: ...

class Calculator:
    warnings: list[str]

    def __init__(self, flags: dict[str, list[str]], atoms: Arrays) -> None: ...
    def move_to(self, atoms: Arrays) -> bool: ...
    def results(self, with_stress: bool) -> dict[str, Any]: ...

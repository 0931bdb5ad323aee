"""The library's simulation, with ASE's atoms and NumPy's arrays."""

import importlib
import operator
import os
import threading
import warnings
from collections.abc import Iterable
from copy import deepcopy
from typing import Any

import numpy as np
from ase import Atoms
from ase.cell import Cell
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._atoms import Arrays, Gathered, state_of
from ._errors import InputError, SimulationWarning, WriteFailed
from ._keywords import OF_A_CALL, OF_A_START, given_by
from ._progress import Progress

Rows = dict[str, NDArray[Any]]
"""The columns of the thermo file, by name."""

_PICKLE_VERSION = 1


class _OneCallAtATime:
    def __init__(self) -> None:
        self._lock = threading.Lock()

    def __enter__(self) -> None:
        if not self._lock.acquire(blocking=False):
            raise RuntimeError("this simulation is busy with another call")

    def __exit__(self, *_: object) -> None:
        self._lock.release()


class Simulation:
    """Atoms that stay on their device from call to call.

    `atoms` are ASE's. Without them, the keywords describe a crystal, a `structure` file or a
    `restart`. Keywords are the program's long flags with underscores, and `potential` names an EAM
    file. With an mpi4py communicator as `comm`, all of its ranks make every call together.
    """

    def __init__(
        self,
        atoms: Atoms | None = None,
        *,
        comm: Any = None,
        progress: bool = True,
        **keywords: object,
    ) -> None:
        given = given_by(keywords, OF_A_START)
        self._first_atoms = None if atoms is None else deepcopy(state_of(atoms))
        self._prepare(comm, progress)
        self._native: _native.Simulation = self._library.Simulation(
            self._library.Config(given), self._first_atoms, None if comm is None else comm.py2f()
        )

    def _prepare(self, comm: Any, progress: bool) -> None:
        self._comm, self._shows_progress = comm, progress and (comm is None or comm.rank == 0)
        self._library = _native if comm is None else _library_with_mpi()
        self._alone = _OneCallAtATime()
        self._told: set[str] = set()

    def run(self, steps: int, **keywords: object) -> Rows:
        """Takes time steps. The rows start with that of the present step.

        A keyword holds for later calls too. None ends a thermostat, a pressure or a strain.
        """
        return self._advance(False, steps, keywords)

    def minimize(self, steps: int = 10_000, **keywords: object) -> Rows:
        """Relaxes the atoms, and with `pressure` the box, in at most so many iterations."""
        return self._advance(True, steps, keywords)

    @property
    def atoms(self) -> Atoms:
        """A copy of the atoms, unwrapped, with their energies, forces and stresses.

        Assign to it to go on with others, whose ids then count from 0.
        """
        with self._alone:
            return self._gathered(self._native.atoms()).atoms()

    @atoms.setter
    def atoms(self, atoms: Atoms) -> None:
        with self._alone:
            self._native.replace_atoms(self._gathered(self._native.motions()).returned(atoms))

    @property
    def ids(self) -> NDArray[np.int64]:
        """Of `atoms`, in their order. An atom keeps its id while others are added and removed."""
        with self._alone:
            return self._gathered(self._native.motions()).column("ids")

    def add(self, atoms: Atoms) -> NDArray[np.int64]:
        """Puts more atoms into the box, and returns their ids. Without momenta they are at rest."""
        with self._alone:
            state = state_of(atoms)._replace(cell=np.eye(3), periodic=[False] * 3)
            return self._native.add(state) + np.arange(len(atoms))

    def remove(self, ids: int | Iterable[int]) -> None:
        with self._alone:
            self._native.remove(_id_list(ids))

    def set_element(self, ids: int | Iterable[int], element: str) -> None:
        """The atoms keep their velocities. The element may be any that the potential has."""
        with self._alone:
            self._native.set_element(_id_list(ids), element)

    def set_cell(self, cell: ArrayLike) -> None:
        """Changes the box, in any form that ASE takes for a cell. The atoms follow it."""
        with self._alone:
            self._native.set_cell(Cell.new(cell).array.tolist())

    @property
    def checksum(self) -> str:
        """Of the state, as the program prints it."""
        with self._alone:
            return f"{self._native.checksum:016x}"

    @property
    def step(self) -> int:
        with self._alone:
            return self._native.step

    @property
    def converged(self) -> bool:
        """Whether the atoms are where `minimize` met its tolerances."""
        with self._alone:
            return self._native.converged

    @property
    def backend(self) -> str:
        """Where it runs: "cuda" or "openmp"."""
        with self._alone:
            return self._native.backend

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a checkpoint, for `restart=` or the program's --restart."""
        _ = self.step  # whose refusal would be no failure to write
        with self._alone:
            try:
                self._native.save(path)
            except InputError as error:
                raise WriteFailed(str(error)) from None

    def copy(self) -> "Simulation":
        """One that goes on by itself with the same bits, and writes no file until it is told to."""
        twin = object.__new__(type(self))
        twin.__dict__.update(self.__dict__)
        twin._prepare(self._comm, self._shows_progress)
        with self._alone:
            twin._native = self._native.copy()
        return twin

    __copy__ = copy

    def __deepcopy__(self, memo: object) -> "Simulation":
        return self.copy()

    def __getstate__(self) -> dict[str, Any]:
        if self._comm is not None:
            raise TypeError("a simulation across ranks cannot be pickled: save it instead")
        with self._alone:
            state = self._native.stored()
        state |= {"version": _PICKLE_VERSION, "progress": self._shows_progress}
        if not state["has_begun"] and self._first_atoms is not None:
            state["atoms"] = self._first_atoms._asdict()
        elif not state["has_begun"] and "structure" in state["first"]:
            state["checksum"] = self.checksum  # that file is read again
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state["version"] > _PICKLE_VERSION:
            raise InputError("this simulation was pickled by a later release")
        self._prepare(None, state["progress"])
        self._first_atoms = Arrays(**state["atoms"]) if "atoms" in state else None
        self._native = _native.Simulation.restored(state, self._first_atoms)
        if "checksum" in state and state["checksum"] != self.checksum:
            raise InputError("the structure file has changed since the simulation was made")

    def _advance(self, minimizes: bool, steps: int, keywords: dict[str, object]) -> Rows:
        given = self._library.Config(given_by(keywords, OF_A_CALL, ending=True))
        if not 0 <= operator.index(steps) <= 10**15:
            raise InputError(f"the number of steps must be from 0 to 10^15, not {steps}")
        with self._alone:
            progress = Progress(None if minimizes else steps, self._shows_progress)
            try:
                rows = self._native.run(minimizes, operator.index(steps), given, progress)
            finally:
                progress.clear()
            remarks, failed_writes = self._native.take_remarks()
            if self._native.has_begun:
                self._first_atoms = None
        self._told.update(failed_writes)
        for remark in remarks:
            if remark not in self._told:
                self._told.add(remark)
                warnings.warn(remark, SimulationWarning, stacklevel=3)
        if failed_writes:
            raise WriteFailed("; ".join(failed_writes))
        return rows

    def _gathered(self, mine: dict[str, Any]) -> Gathered:
        return Gathered([mine] if self._comm is None else self._comm.allgather(mine))


def _id_list(ids: int | Iterable[int]) -> list[int]:
    given = list(ids) if isinstance(ids, Iterable) else [ids]
    if any(isinstance(one, bool | np.bool_) for one in given):
        raise TypeError("ids must be whole numbers; for a mask, give ids[mask]")
    numbers = [operator.index(one) for one in given]
    if not all(0 <= number < 2**63 for number in numbers):
        raise InputError("an id must be from 0 to 2^63")
    return numbers


def _library_with_mpi() -> Any:
    try:
        return importlib.import_module("comd._native_mpi")
    except ModuleNotFoundError:
        raise InputError("comd was built without MPI: install MPI, and then comd again") from None

"""The library's simulation, with ASE's atoms and NumPy's arrays."""

import importlib
import json
import operator
import os
import threading
import warnings
from collections.abc import Iterable
from copy import deepcopy
from typing import Any, TypeVar, overload

import numpy as np
from ase import Atoms
from ase.cell import Cell
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._atoms import Arrays, Gathered, state_of
from ._computes import Named
from ._errors import InputError, SimulationWarning, WriteFailed
from ._keywords import OF_A_CALL, OF_A_START, given_by
from ._monte_carlo import MonteCarlo, Turn
from ._parts import Call, Part, as_json
from ._progress import Progress
from ._selections import Group, Selection, id_list

Rows = dict[str, NDArray[Any]]
"""The columns of the thermo file, by name."""

_PICKLE_VERSION = 1
_Added = TypeVar("_Added", bound=Part | Call)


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
    or ADP file, or MEAM's two. With an mpi4py communicator as `comm`, all of its ranks make every
    call together.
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
        self._added: dict[Part, str] = {}
        self._calls: list[Call] = []
        self._is_calling = False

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

    @overload
    def add(self, atoms: _Added) -> _Added: ...
    @overload
    def add(self, atoms: Atoms) -> NDArray[np.int64]: ...
    def add(self, atoms: Atoms | Part | Call) -> NDArray[np.int64] | Part | Call:
        """Adds a part or a Call, and returns it.

        Or puts more atoms into the box, and returns their ids. Without momenta they are at rest.
        """
        with self._alone:
            if isinstance(atoms, Call | Part) and atoms in [*self._calls, *self._added]:
                raise InputError("that has been added already")
            if isinstance(atoms, Call):
                self._calls.append(atoms)
            elif isinstance(atoms, Part):
                self._added[atoms] = self._native.add_part(as_json(atoms, self._added))
            else:
                state = state_of(atoms)._replace(cell=np.eye(3), periodic=[False] * 3)
                return self._native.add(state) + np.arange(len(atoms))
            return atoms

    def remove(self, ids: int | Iterable[int] | Part | str | Call | Group) -> None:
        """Removes atoms by their ids; or a part, which its name may stand for, a Call or a group.

        The atoms of a group stay.
        """
        with self._alone:
            if isinstance(ids, Group):
                self._native.remove_group(ids.name)
            elif isinstance(ids, Call | Part) and ids not in [*self._calls, *self._added]:
                raise InputError("that has not been added to this simulation")
            elif isinstance(ids, Call):
                self._calls.remove(ids)
            elif isinstance(ids, Part | str):
                name = ids if isinstance(ids, str) else self._added[ids]
                self._native.remove_part(name)
                self._added = {part: its for part, its in self._added.items() if its != name}
            else:
                self._native.remove(id_list(ids))

    def group(self, name: str, atoms: Selection) -> Group:
        """Gives a name to the atoms that are in the selection now, in place of any that had it."""
        with self._alone:
            count = self._native.set_group(name, as_json(atoms))
        if count == 0:
            warnings.warn(f"the group '{name}' is empty", SimulationWarning, stacklevel=2)
        return Group(name)

    def select(self, atoms: Selection) -> NDArray[np.int64]:
        """The ids of the atoms that are in the selection now, in order."""
        with self._alone:
            return self._native.select(as_json(atoms))

    @overload
    def apply(self, edit: MonteCarlo) -> Turn: ...  # type: ignore[overload-overlap]
    @overload
    def apply(self, edit: Part) -> NDArray[np.int64]: ...
    def apply(self, edit: Part) -> NDArray[np.int64] | Turn:
        """Creates or deletes atoms, or sets their velocities, and returns their ids.

        Or takes one turn of Monte Carlo, and returns its counts.
        """
        with self._alone:
            first, count, others, remarks, turn = self._native.apply(as_json(edit))
        for remark in remarks:
            warnings.warn(remark, SimulationWarning, stacklevel=2)
        if turn:
            return Turn(*turn)
        return first + np.arange(count) if count else others

    def measure(self, compute: Part | str) -> Any:
        """What a measurement finds now. It need not have been added, unless it follows the atoms.

        That is a number or an array of a few; an array with an entry for each atom, in the order of
        `ids`; or for a table, a dictionary of its columns.
        """
        with self._alone:
            asked = Named(compute) if isinstance(compute, str) else compute
            asked = Named(self._added[asked]) if asked in self._added else asked
            found = self._native.measure(as_json(asked, self._added))
            values = found["values"].reshape(-1, len(found["columns"]))
            if found["is_table"]:
                return dict(zip(found["columns"], values.T, strict=True))
            if "ids" in found:
                shares = [(found["ids"], values)]
                ids, rows = zip(
                    *(self._comm.allgather(*shares) if self._comm else shares), strict=True
                )
                values = np.concatenate(rows)[np.concatenate(ids).argsort()]
            values = values[:, 0] if found["columns"] == [""] else values
            return values if "ids" in found else values[0]

    @property
    def parts(self) -> dict[str, dict[str, Any]]:
        """What each part was given, by its name, in the order in which they act."""
        with self._alone:
            return {part["name"]: part for part in map(json.loads, self._native.parts)}

    @property
    def groups(self) -> list[Group]:
        with self._alone:
            return [Group(name) for name in self._native.groups if name]

    @property
    def origin(self) -> NDArray[np.float64]:
        """The corner of the box in the coordinates that regions and parts go by.

        `atoms` and frames have that corner at zero.
        """
        with self._alone:
            return np.array(self._native.origin)

    def set_element(self, ids: int | Iterable[int], element: str) -> None:
        """The atoms keep their velocities. The element may be any that the potential has."""
        with self._alone:
            self._native.set_element(id_list(ids), element)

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
            twin._added, twin._calls = dict(self._added), list(self._calls)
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
        if self._is_calling:
            raise RuntimeError("a Call cannot run the simulation that calls it")
        progress = Progress(None if minimizes else steps, self._shows_progress)
        try:
            if not self._calls:
                return self._take(minimizes, steps, given, progress, steps)
            pieces = [self._take(minimizes, steps, given, progress, 0, pauses=True)]
            first, nothing = self.step, self._library.Config({})
            while (step := self.step) < first + steps:
                pause = min(
                    [first + steps, *(step + c.every - step % c.every for c in self._calls)]
                )
                progress.before = step - first
                pieces.append(
                    self._take(minimizes, steps, nothing, progress, pause - step, pauses=True)
                )
                if self.step < pause or self._call_those_due():
                    break
            return _joined([*pieces, self._take(minimizes, steps, nothing, progress, 0)])
        finally:
            progress.clear()

    def _call_those_due(self) -> bool:
        """Returns whether any ends the run."""
        self._is_calling = True
        try:
            answers = [
                call.function(self) for call in list(self._calls) if self.step % call.every == 0
            ]
        finally:
            self._is_calling = False
        ends = any(isinstance(answer, bool | np.bool_) and answer for answer in answers)
        return any(self._comm.allgather(ends)) if self._comm else ends

    def _take(
        self,
        minimizes: bool,
        steps: int,
        given: _native.Config,
        progress: Progress,
        taken: int,
        pauses: bool = False,
    ) -> Rows:
        with self._alone:
            rows = self._native.run(
                minimizes, operator.index(steps), given, progress, operator.index(taken), pauses
            )
            remarks, failed_writes = self._native.take_remarks()
            if self._native.has_begun:
                self._first_atoms = None
        self._told.update(failed_writes)
        for remark in remarks:
            if remark not in self._told:
                self._told.add(remark)
                warnings.warn(remark, SimulationWarning, stacklevel=4)
        if failed_writes:
            raise WriteFailed("; ".join(failed_writes))
        return rows

    def _gathered(self, mine: dict[str, Any]) -> Gathered:
        return Gathered([mine] if self._comm is None else self._comm.allgather(mine))


def _joined(pieces: list[Rows]) -> Rows:
    """Each step once. A column that some pieces lack is NaN there."""
    if len(pieces) == 1:
        return pieces[0]
    _, first = np.unique(np.concatenate([rows["step"] for rows in pieces]), return_index=True)
    return {
        name: np.concatenate([rows.get(name, rows["step"] * np.nan) for rows in pieces])[first]
        for name in dict.fromkeys(name for rows in pieces for name in rows)
    }


def _library_with_mpi() -> Any:
    try:
        return importlib.import_module("comd._native_mpi")
    except ModuleNotFoundError:
        raise InputError("comd was built without MPI: install MPI, and then comd again") from None

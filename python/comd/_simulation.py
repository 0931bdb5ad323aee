"""A chain of stages. Each takes over from the one before as the program's --restart would."""

import importlib
import operator
import os
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
from ase import Atoms
from numpy.typing import NDArray

from . import _keywords as names
from . import _native
from ._atoms import Arrays, gathered, state_of
from ._errors import CheckFailed, InputError, SimulationWarning, WriteFailed
from ._keywords import Flags, among, to_flags
from ._progress import Progress

Rows = dict[str, NDArray[Any]]
"""The columns of the thermo file, by name."""

_LASTING = names.OUTPUT | names.MACHINE
_OF_A_CALL = _LASTING | names.METHOD | {"temp", "seed", "freeze"}
_NOT_WITH_ATOMS = {"structure", "restart", "nx", "ny", "nz", "lat", "lattice", "composition"}
_NO_BAR_TO_MINIMIZING = ("--minimize would part them", "--target-temp")


class _Recipe(NamedTuple):
    flags: Flags
    atoms: Arrays | None = None
    handover: _native.Handover | None = None
    kept: _native.KeptInput | None = None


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
        self._flags = to_flags(keywords, _OF_A_CALL | names.POTENTIAL | names.START)
        if atoms is not None and (clash := among(self._flags, _NOT_WITH_ATOMS)):
            raise InputError(f"{', '.join(clash)} cannot be combined with atoms")
        source = None if atoms is None else state_of(atoms)
        self._comm, self._shows_progress = comm, progress and (comm is None or comm.rank == 0)
        self._library = _native if comm is None else _library_with_mpi()
        # Until the simulation has begun, every call describes its start anew.
        self._start: _Recipe | None = _Recipe({}, source, None, self._library.KeptInput())
        self._drawn_for = self._flags.get("temp")
        self._lock = threading.Lock()
        self._told: set[str] = set()
        self._in_effect: Flags = {}
        self._paused_dumps: dict[str, Flags] = {}  # their flags, by path
        self._stage: _native.Stage | None
        try:
            self._replace(self._first_recipe(False, {}), opened=False)
        except InputError as refusal:
            if not any(sign in str(refusal) for sign in _NO_BAR_TO_MINIMIZING):
                raise
            self._replace(self._first_recipe(True, {}), opened=False)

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
        """A copy of the atoms, unwrapped. Assign to it to go on with others."""
        with self._alone():
            return self._gather()[0]

    @atoms.setter
    def atoms(self, atoms: Atoms) -> None:
        state = state_of(atoms)
        with self._alone():
            present, velocities = self._gather()
            motion = np.zeros((len(atoms), 3)) if state.motion is None else state.motion
            if state.masses is not None and np.isin(state.masses, present.get_masses()).all():
                # They were handed out here, and say nothing of an atom whose element has changed.
                state = state._replace(masses=np.ones(len(atoms)))
                if len(atoms) == len(present):
                    same = atoms.get_momenta() == present.get_momenta()
                    motion = np.where(same, velocities, motion)
            minimizes = self._sound().minimizes and not motion.any()
            flags = self._next_flags(minimizes, {}, draws=False)
            if state.motion is None and not minimizes:
                flags["temp"] = self._flags.get("temp", ["600"])
            self._hand_over(flags, state._replace(motion=motion))

    @property
    def checksum(self) -> str:
        """Of the state, as the program prints it."""
        with self._alone():
            return f"{self._sound().checksum:016x}"

    @property
    def step(self) -> int:
        with self._alone():
            return self._sound().step

    @property
    def converged(self) -> bool:
        """Whether the atoms are where `minimize` met its tolerances."""
        with self._alone():
            return self._sound().converged

    @property
    def backend(self) -> str:
        """Where it runs: "cuda" or "openmp"."""
        with self._alone():
            return self._present().backend

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a checkpoint, for `restart=` or the program's --restart."""
        with self._alone():
            stage = self._sound()
            try:
                stage.save(os.fspath(path))
            except InputError as error:
                raise WriteFailed(str(error)) from None

    @contextmanager
    def _alone(self) -> Iterator[None]:
        if not self._lock.acquire(blocking=False):
            raise RuntimeError("this simulation is busy with another call")
        try:
            yield
        finally:
            self._lock.release()

    def _advance(self, minimizes: bool, steps: int, keywords: dict[str, object]) -> Rows:
        given = to_flags(keywords, _OF_A_CALL, removing=True)
        if not 0 <= operator.index(steps) <= 10**15:
            raise InputError(f"the number of steps must be from 0 to 10^15, not {steps}")
        with self._alone():
            self._enter_stage(minimizes, self._with_paused_dump(given), {"nSteps": [str(steps)]})
            stage = self._sound()
            if minimizes or steps > 0 or given:
                self._begin()
            progress = Progress(stage.step, None if minimizes else steps, self._shows_progress)
            try:
                rows: Rows = stage.run(steps, progress)
            except BaseException:
                self._told.update(filter(_is_interruption, stage.reasons))
                raise
            finally:
                progress.clear()
            self._sound()
        self._told.update(stage.failed_writes)
        for reason in [*stage.notes, *stage.reasons]:
            if reason not in self._told:
                self._told.add(reason)
                warnings.warn(reason, SimulationWarning, stacklevel=3)
        if stage.failed_writes:
            self._in_effect = among(self._in_effect, self._in_effect.keys() - {"thermo", "dump"})
            raise WriteFailed("; ".join(stage.failed_writes))  # naming the file again retries it
        return rows | {"step": rows["step"].astype(np.int64)}

    def _begin(self) -> None:
        """From now on the stage has the only copy of the atoms."""
        self._start, self._recipe = None, _Recipe({})

    def _with_paused_dump(self, given: Flags) -> Flags:
        """A dump that is named again has the interval and the columns that it had."""
        if given.get("dump") == [] and "dump" in self._flags:
            flags = {name: value for name, value in self._flags.items() if name.startswith("dump")}
            self._paused_dumps[flags["dump"][0]] = flags
        elif given.get("dump") and "dump" not in self._flags:
            return self._paused_dumps.get(given["dump"][0], {}) | given
        return given

    def _changes_nothing(self, given: Flags) -> bool:
        if "stop-drift" in given or not given.items() <= self._in_effect.items():
            return False
        if self._start:
            return "final-temp" not in self._in_effect  # a ramp needs the first call's length
        target = given.get("target-temp", given.get("temp"))
        return target in (None, self._in_effect.get("target-temp", target))

    def _enter_stage(self, minimizes: bool, given: Flags, length: Flags) -> None:
        same_kind = self._present().minimizes == minimizes
        if same_kind and self._changes_nothing(given):
            return
        if self._start:
            self._describe_start(minimizes, given, length)
        else:
            draws = minimizes or not same_kind or given.get("temp") != self._drawn_for
            self._hand_over(self._next_flags(minimizes, given, draws) | length)
        self._sound()
        self._in_effect = self._in_effect | among(given, {"temp"})
        self._flags = names.without_ended_files(self._flags | among(given, _LASTING))

    def _describe_start(self, minimizes: bool, given: Flags, length: Flags) -> None:
        before = self._recipe, self._in_effect, self._drawn_for
        try:
            self._replace(self._first_recipe(minimizes, given | length), opened=False)
            if self._present().minimizes != minimizes:  # as a checkpoint of a minimisation would
                length["dt"] = [repr(self._present().time_step)]
                self._replace(self._first_recipe(minimizes, given | length), opened=False)
            self._sound()
        except InputError:
            self._stage, (self._recipe, self._in_effect, self._drawn_for) = None, before
            raise

    def _defaults(self, minimizes: bool) -> Flags:
        if minimizes:
            return among(self._flags, names.OF_MINIMIZING) | {"minimize": [""]}
        return among(self._flags, names.OF_DYNAMICS)

    def _first_recipe(self, minimizes: bool, given: Flags) -> _Recipe:
        flags = among(self._flags, (_LASTING | names.POTENTIAL | names.START) - {"temp"})
        flags |= self._defaults(minimizes) | given
        return (self._start or self._recipe)._replace(flags=flags)

    def _next_flags(self, minimizes: bool, given: Flags, draws: bool) -> Flags:
        """The handover has the method so far. One of the other kind starts from the defaults."""
        stage = self._sound()
        flags = among(self._flags, _LASTING | names.POTENTIAL)
        if stage.minimizes != minimizes:
            flags |= {} if minimizes else {"dt": [repr(stage.time_step)]}
            flags |= self._defaults(minimizes)
        flags |= given | ({"minimize": [""]} if minimizes else {})
        if not draws:
            flags.pop("temp", None)
        thermostat = flags.get("thermostat", flags.get("pressure", ["none"])) != ["none"]
        target = None
        if stage.has_thermostat and flags.get("thermostat") != ["none"]:
            target = given.get("temp")
        elif thermostat and "temp" not in flags:
            target = given.get("temp", self._flags.get("target-temp", self._flags.get("temp")))
        return flags if minimizes or target is None else {"target-temp": target} | flags

    def _hand_over(self, flags: Flags, atoms: Arrays | None = None) -> None:
        handover = self._sound().handover()
        self._recipe = _Recipe(among(self._flags, _LASTING | names.POTENTIAL), None, handover)
        self._replace(_Recipe(flags, atoms, handover))
        self._begin()

    def _replace(self, recipe: _Recipe, opened: bool = True) -> None:
        """The old stage goes first, to free its device. If the new is refused, it is made again."""
        self._stage = None
        recipe = recipe._replace(flags=names.without_ended_files(recipe.flags))
        self._stage = self._build(recipe, opened)
        self._recipe, self._in_effect = recipe, recipe.flags
        self._drawn_for = recipe.flags.get("temp", self._drawn_for)

    def _build(self, recipe: _Recipe, opened: bool) -> _native.Stage:
        communicator = None if self._comm is None else self._comm.py2f()
        stage: _native.Stage = self._library.Stage(*recipe, communicator)
        self._is_open = opened
        if opened:
            stage.open()
        return stage

    def _present(self) -> _native.Stage:
        if self._stage is None:
            self._stage = self._build(self._recipe, opened=False)
        return self._stage

    def _sound(self) -> _native.Stage:
        """The present stage, with its atoms made."""
        stage = self._present()
        if not self._is_open:
            self._stage = None  # one that is refused now is of no further use
            stage.open()
            self._stage, self._is_open = stage, True
        if stage.failed:
            raise CheckFailed("; ".join(stage.reasons))
        return stage

    def _gather(self) -> tuple[Atoms, NDArray[np.float64]]:
        mine = self._sound().atoms()
        return gathered([mine] if self._comm is None else self._comm.allgather(mine))


def _is_interruption(reason: str) -> bool:
    return reason.startswith("an interruption")


def _library_with_mpi() -> Any:
    try:
        return importlib.import_module("comd._native_mpi")
    except ModuleNotFoundError:
        raise InputError("comd was built without MPI: install MPI, and then comd again") from None

"""A calculator for the Atomic Simulation Environment."""

import os
import warnings
from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from ase import Atoms
from ase.calculators.calculator import Calculator, PropertyNotImplementedError, all_changes

from . import _native
from ._atoms import Arrays, geometry_of
from ._errors import AtomsOverlap, OutOfRange, SimulationWarning
from ._keywords import OF_A_POTENTIAL, Given, given_by

_KEYWORDS = OF_A_POTENTIAL | {"backend", "device", "simd", "skinDistance", "check"}
_PAST_TABLE = "a density lay past the end of the potential's table, where F was continued in a line"

_MOST_KEPT, _MOST_ATOMS_KEPT = 24, 200_000  # of the calculators for other orders of the elements

Potential = str | os.PathLike[str]


class EAM(Calculator):  # type: ignore[misc]
    """Energies, forces and stresses from EAM, ADP or MEAM, for any cell and any periodic axes.

    `potential` is a funcfl, setfl, eam/fs or ADP file, a list of funcfl files, or MEAM's library
    and parameters. The keywords are the program's flags for the potential, such as `meam_elements`
    and `pair_terms`, and `precision`, `backend`, `device`, `simd` and `check`.
    """

    atoms: Atoms
    implemented_properties: ClassVar[list[str]] = [
        "energy",
        "free_energy",
        "energies",
        "forces",
        "stress",
        "stresses",
    ]

    def __init__(
        self, potential: Potential | Sequence[Potential] | None = None, **keywords: object
    ) -> None:
        stored = keywords.pop("potName", None)  # as `todict` has it
        if (
            potential is None
            and stored is None
            and not keywords.keys() & {"pair_terms", "pair-terms"}
        ):
            raise TypeError("EAM needs a potential")
        # The order in which the elements first appear numbers them, and so has its own tables.
        self._natives: dict[tuple[int, ...], _native.Calculator] = {}
        self._last: Arrays | None = None
        super().__init__(potential=stored if potential is None else potential, **keywords)

    def set(self, **keywords: object) -> dict[str, object]:
        self._given = given_by({**self.parameters, **keywords}, _KEYWORDS)
        self.parameters.update(keywords)
        self.reset()
        return keywords

    def reset(self) -> None:
        super().reset()
        self._natives, self._last = {}, None

    def todict(self, skip_default: bool = True) -> dict[str, object]:
        """For ASE's trajectories, which store it as JSON. `EAM(**that)` is this calculator."""
        given = _native.Config(self._given).given
        flags = {name: ",".join(values) for name, values in given.items() if values[0]}
        return {"potential": flags.get("potName"), **flags}

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_natives": {}}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state, _natives={})
        if "_flags" in state:  # as release 2.1.0 pickled it
            self._given = self.__dict__.pop("_flags")

    def check_state(self, atoms: Atoms, tol: float = 0) -> list[str]:
        """As ASE's own, which would take longer than a small calculation."""
        if self._last is None:
            return list(all_changes)
        old, new = self._last, geometry_of(atoms)
        same = {
            "numbers": np.array_equal(old.numbers, new.numbers),
            "positions": np.array_equal(old.positions, new.positions),
            "cell": np.array_equal(old.cell, new.cell),
            "pbc": old.periodic == new.periodic,
        }
        return [name for name in same if not same[name]]

    def get_property(
        self, name: str, atoms: Atoms | None = None, allow_calculation: bool = True
    ) -> Any:
        if name not in self.implemented_properties:
            raise PropertyNotImplementedError(f"{name} property not implemented")
        if name not in self.results or (atoms is not None and self.check_state(atoms)):
            if not allow_calculation:
                return None
            self.calculate(atoms, [name])
        result = self.results[name]
        return result.copy() if isinstance(result, np.ndarray) else result

    def calculate(
        self,
        atoms: Atoms | None = None,
        properties: Sequence[str] = ("energy",),
        system_changes: Sequence[str] = all_changes,
    ) -> None:
        atoms = self.atoms if atoms is None else atoms
        asks_stress = "stress" in properties or "stresses" in properties
        if asks_stress and not atoms.cell.array.any(axis=1).all():
            raise PropertyNotImplementedError("a stress needs a cell with a volume")
        moved = bool(self.check_state(atoms))
        self._last, self.results = None, {}
        self.atoms = atoms.copy()
        arrays = geometry_of(self.atoms)
        results = self._compute(arrays, moved, asks_stress)
        if results.pop("past_table"):
            self._natives.clear()  # which would go on saying so
            warnings.warn(_PAST_TABLE, SimulationWarning, stacklevel=2)
        self._last, self.results = arrays, results

    def _compute(self, arrays: Arrays, moved: bool, with_stress: bool) -> dict[str, Any]:
        order = tuple(_native.first_appearances(arrays.numbers))
        native = self._natives.pop(order, None)  # one that has failed is not used again
        try:
            if native is None or (moved and not native.move_to(arrays)):
                native = None  # which frees its device
                most = max(1, min(_MOST_KEPT, _MOST_ATOMS_KEPT // max(len(arrays.numbers), 1)))
                while len(self._natives) >= most:
                    del self._natives[next(iter(self._natives))]
                native = self._start(self._given, arrays)
            results = native.results(with_stress)
        except (AtomsOverlap, OutOfRange):
            # A minimisation has sums that are wide enough for atoms that nearly overlap.
            native = self._start(self._given | {"minimize": [True]}, arrays)
            return native.results(with_stress)
        self._natives[order] = native
        return results

    @staticmethod
    def _start(given: Given, arrays: Arrays) -> _native.Calculator:
        native = _native.Calculator(_native.Config(given), arrays)
        for reason in native.warnings:
            warnings.warn(reason, SimulationWarning, stacklevel=2)
        return native

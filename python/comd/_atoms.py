"""Between ASE's Atoms and the library's arrays."""

from typing import Any, NamedTuple

import numpy as np
from ase import Atoms
from ase.calculators.singlepoint import SinglePointCalculator
from ase.constraints import FixAtoms, FixCartesian, FixScaled
from ase.data import atomic_numbers
from numpy.typing import NDArray

from ._errors import InputError
from ._native import ase_time_unit

_AXIS_BITS = np.array([1, 2, 4], np.uint8)
_WHOLLY = 7
_ROUNDING = 1e-10  # Å: of cos 90° in a cell


class Arrays(NamedTuple):
    numbers: NDArray[np.int64]
    positions: NDArray[np.float64]
    cell: NDArray[np.float64]
    periodic: list[bool]
    held: NDArray[np.uint8] | None = None  # a bit for each axis
    masses: NDArray[np.float64] | None = None
    motion: NDArray[np.float64] | None = None  # Å/fs if there are masses, else amu·Å/fs


def geometry_of(atoms: Atoms) -> Arrays:
    return Arrays(atoms.numbers, atoms.positions, atoms.cell.array, atoms.pbc.tolist())


def _held_by_edges(atoms: Atoms, fixed: NDArray[np.bool_]) -> np.uint8:
    """The edges along which an atom may still move must span whole axes."""
    edges = atoms.cell.complete().array[~np.asarray(fixed, bool)]
    free = (abs(edges) > _ROUNDING).any(axis=0)
    if free.sum() != len(edges):
        raise InputError(
            "FixScaled lets an atom move along a slanted edge; it can only be held along x, y and z"
        )
    return np.uint8(_AXIS_BITS[~free].sum())


def _held_axes(atoms: Atoms) -> NDArray[np.uint8]:
    held = np.zeros(len(atoms), np.uint8)
    for constraint in atoms.constraints:
        if isinstance(constraint, FixAtoms):
            held[constraint.index] = _WHOLLY
        elif isinstance(constraint, FixCartesian):
            held[constraint.index] |= _AXIS_BITS[constraint.mask].sum(dtype=np.uint8)
        elif isinstance(constraint, FixScaled):
            held[constraint.index] |= _held_by_edges(atoms, constraint.mask)
        else:
            kind = type(constraint).__name__
            raise InputError(
                f"a Simulation knows FixAtoms, FixCartesian and FixScaled, but not {kind}"
            )
    return held


def state_of(atoms: Atoms) -> Arrays:
    """With the arithmetic of reading the atoms from a file."""
    if not isinstance(atoms, Atoms):
        raise TypeError(f"the atoms must be ase.Atoms, not {type(atoms).__name__}")
    masses, momenta = atoms.arrays.get("masses"), atoms.arrays.get("momenta")
    if masses is not None and len(masses) and not masses.min() >= 0.1:
        raise InputError("a mass must be at least 0.1 amu")
    if momenta is not None:
        momenta = momenta * (1 / ((1 if masses is None else masses[:, None]) * ase_time_unit))
    return geometry_of(atoms)._replace(held=_held_axes(atoms), masses=masses, motion=momenta)


class Gathered:
    """What the ranks hold, in the order of the ids."""

    def __init__(self, parts: list[dict[str, Any]]) -> None:
        self._parts = parts
        self._order = self._joined("ids").argsort()
        self._species = self.column("species")
        self.element_masses = [mass for _, _, mass in parts[0]["elements"]]
        self.velocities: NDArray[np.float64] = self.column("velocities")

    def _joined(self, name: str) -> NDArray[Any]:
        arrays: list[NDArray[Any]] = [part[name] for part in self._parts]
        return np.concatenate(arrays) if arrays[1:] else arrays[0]

    def column(self, name: str) -> NDArray[Any]:
        return self._joined(name).take(self._order, axis=0)

    def masses(self) -> NDArray[np.float64]:
        return np.array(self.element_masses).take(self._species)

    def momenta(self) -> NDArray[np.float64]:
        return self.velocities * (self.masses()[:, None] * ase_time_unit)

    def atoms(self) -> Atoms:
        """The parts must have results."""
        common, held = self._parts[0], self.column("held")
        numbers = [atomic_numbers.get(name, number) for name, number, _ in common["elements"]]
        atoms = Atoms(
            np.array(numbers)[self._species],
            self.column("positions"),
            masses=self.masses(),
            momenta=self.momenta(),
            cell=common["cell"],
            pbc=common["periodic"],
        )
        atoms.set_constraint(
            [
                FixAtoms(mask=held == axes)
                if axes == _WHOLLY
                else FixCartesian(np.flatnonzero(held == axes), (axes & _AXIS_BITS) > 0)
                for axes in np.unique(held[held > 0])
            ]
        )
        atoms.calc = SinglePointCalculator(
            atoms,
            energy=common["energy"],
            free_energy=common["energy"],
            stress=common["stress"],
            **{name: self.column(name) for name in ("energies", "forces", "stresses")},
        )
        return atoms

    def returned(self, atoms: Atoms) -> Arrays:
        """Atoms that may have come from here. If so, a momentum that is unchanged has its velocity
        to the last bit, and a mass says nothing of an atom whose element has changed."""
        state = state_of(atoms)
        masses = state.masses
        if masses is None or not np.equal.outer(self.element_masses, masses).any(axis=0).all():
            return state
        motion = state.motion
        if motion is not None and len(motion) == len(self.velocities):
            motion = np.where(atoms.arrays["momenta"] == self.momenta(), self.velocities, motion)
        return state._replace(masses=np.ones(len(masses)), motion=motion)

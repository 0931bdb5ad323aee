"""Between ASE's Atoms and the library's arrays."""

from typing import Any, NamedTuple

import numpy as np
from ase import Atoms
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
    """A copy, with the arithmetic of reading the atoms from a file."""
    if not isinstance(atoms, Atoms):
        raise TypeError(f"the atoms must be ase.Atoms, not {type(atoms).__name__}")
    atoms = atoms.copy()
    masses, momenta = atoms.arrays.get("masses"), atoms.arrays.get("momenta")
    if masses is not None and not (masses >= 0.1).all():
        raise InputError("a mass must be at least 0.1 amu")
    if momenta is not None:
        momenta = momenta * (1 / ((1 if masses is None else masses[:, None]) * ase_time_unit))
    return geometry_of(atoms)._replace(held=_held_axes(atoms), masses=masses, motion=momenta)


def gathered(parts: list[dict[str, Any]]) -> tuple[Atoms, NDArray[np.float64]]:
    """The atoms of all ranks, in the order of their ids, and their velocities to the last bit."""
    order = np.concatenate([part["ids"] for part in parts]).argsort()
    species, held, positions, velocities = (
        np.concatenate([part[name] for part in parts])[order]
        for name in ("species", "held", "positions", "velocities")
    )
    elements = parts[0]["elements"]
    numbers = np.array([atomic_numbers.get(name, number) for name, number, _ in elements])[species]
    masses = np.array([mass for _, _, mass in elements])[species]
    atoms = Atoms(
        numbers, positions, masses=masses, cell=parts[0]["cell"], pbc=parts[0]["periodic"]
    )
    atoms.set_momenta(velocities * (masses[:, None] * ase_time_unit))
    atoms.set_constraint(
        [
            FixAtoms(mask=held == axes)
            if axes == _WHOLLY
            else FixCartesian(np.flatnonzero(held == axes), (axes & _AXIS_BITS) > 0)
            for axes in np.unique(held[held > 0])
        ]
    )
    return atoms, velocities

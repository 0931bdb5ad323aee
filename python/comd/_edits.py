"""Atoms that come and go. LAMMPS's name for each is in brackets.

`Simulation.apply` carries out the first six once, and the rest are added. For those that create
atoms, `atoms` is the region.
"""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

import numpy as np

from ._parts import OnAtoms, Part
from ._selections import Group, Point, Selection


@dataclass(frozen=True, eq=False, kw_only=True)
class _Source(Part):
    """New atoms are of the first element unless `element` names another, and join the `groups`."""

    element: str | None = None
    groups: Sequence[Group] = ()

    def parameters(self) -> dict[str, Any]:
        parameters = super().parameters() | {"groups": [group.name for group in self.groups]}
        parameters["atoms"] = parameters.pop("region", None)
        return parameters


@dataclass(frozen=True, eq=False)
class CreateAt(_Source):
    """(create_atoms single)"""

    position: Point
    velocity: Point = (0, 0, 0)


@dataclass(frozen=True, eq=False)
class CreateAtRandom(_Source):
    """So many atoms, each at least `clearance` from all others (create_atoms random)."""

    count: int
    region: Selection | None = None
    _: KW_ONLY
    clearance: float = 0
    attempts: int = 1000
    seed: int = 0


@dataclass(frozen=True, eq=False)
class CreateOnLattice(_Source):
    """`orient_x` is the crystal's direction along x, and `origin` a shift in lattice spacings. A
    custom lattice has a `basis` of fractions, and `edges` (lattice, and create_atoms region)."""

    lattice: Literal["sc", "bcc", "fcc", "hcp", "diamond", "custom"]
    constant: float
    region: Selection | None = None
    _: KW_ONLY
    orient_x: Point = (1, 0, 0)
    orient_y: Point = (0, 1, 0)
    orient_z: Point = (0, 0, 1)
    origin: Point = (0, 0, 0)
    edges: Sequence[Point] = ()
    basis: Sequence[Point] = ()

    def parameters(self) -> dict[str, Any]:
        return super().parameters() | {"edges": np.ravel(self.edges), "basis": np.ravel(self.basis)}


@dataclass(frozen=True, eq=False, kw_only=True)
class DeleteAtoms(OnAtoms):
    """All of its atoms, each by a `chance`, or a `count` of them at random (delete_atoms)."""

    chance: float | None = None
    count: int | None = None
    seed: int = 0


@dataclass(frozen=True, eq=False)
class DeleteOverlaps(OnAtoms):
    """Those that still have one of the `others` within a `cutoff` (delete_atoms overlap)."""

    cutoff: float
    others: Selection | None = None


@dataclass(frozen=True, eq=False)
class SetVelocity(OnAtoms):
    """In Å/fs. None leaves a component alone (velocity set)."""

    velocity: Sequence[float | None]
    adds: bool = False


@dataclass(frozen=True, eq=False)
class Deposit(_Source):
    """One atom `every` so many steps, up to a `count`, somewhere in the region (deposit).

    Its velocity is drawn between `velocity` and `other_velocity`, and then aimed at the `target`,
    if those are given. The region rises along z by `rise` Å/fs. With `above`, an atom starts
    between those two heights over the highest atom instead, or over the highest within `reach` of
    its x and y.
    """

    count: int
    every: int
    region: Selection | None = None
    _: KW_ONLY
    velocity: Point = (0, 0, 0)
    other_velocity: Point | None = None
    target: Point | None = None
    clearance: float = 0
    attempts: int = 10
    rise: float = 0
    above: Sequence[float] = ()
    reach: float | None = None
    seed: int = 0


@dataclass(frozen=True, eq=False)
class Evaporate(OnAtoms):
    """Removes up to `count` of its atoms `every` so many steps, at random (evaporate)."""

    count: int
    every: int
    seed: int = 0


@dataclass(frozen=True, eq=False)
class FixedFaces(OnAtoms):
    """An atom beyond the `low` or `high` faces of those open axes is lost (boundary f)."""

    low: str = ""
    high: str = ""
    lost: Literal["error", "warn", "ignore"] = "error"
    every: int = 20

"""Regions, groups and other ways to name some atoms. They combine with |, &, - and ~."""

import math
import operator
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ._errors import InputError

Point = Sequence[float]
Range = tuple[float | None, float | None]
"""From and to, in Å. None leaves that side open."""

_FAR = 1e30
_OPEN: Range = (None, None)


def id_list(ids: int | Iterable[int]) -> list[int]:
    given = list(ids) if isinstance(ids, Iterable) else [ids]
    if any(isinstance(one, bool | np.bool_) for one in given):
        raise TypeError("ids must be whole numbers; for a mask, give ids[mask]")
    numbers = [operator.index(one) for one in given]
    if not all(0 <= number < 2**63 for number in numbers):
        raise InputError("an id must be from 0 to 2^63")
    return numbers


def _ends(span: Range) -> tuple[float, float]:
    low, high = span
    return (
        -_FAR if low is None or low == -math.inf else low,
        _FAR if high is None or high == math.inf else high,
    )


class Selection:
    """Some of the atoms. A region has those that are inside it at the moment."""

    def terms(self) -> list[dict[str, Any]]:
        """In postfix order, as the library takes them."""
        raise NotImplementedError

    def __bool__(self) -> bool:
        raise TypeError("combine selections with &, | and ~, and not with and, or and not")

    def __or__(self, other: "Selection") -> "Selection":
        return _Joined("or", (self, other))

    def __and__(self, other: "Selection") -> "Selection":
        return _Joined("and", (self, other))

    def __sub__(self, other: "Selection") -> "Selection":
        return self & ~other

    def __invert__(self) -> "Selection":
        return _Joined("not", (self,))


@dataclass(frozen=True)
class _Joined(Selection):
    how: str
    sides: tuple[Selection, ...]

    def __post_init__(self) -> None:
        if not all(isinstance(side, Selection) for side in self.sides):
            raise TypeError("a selection can only be combined with another")

    def terms(self) -> list[dict[str, Any]]:
        return [term for side in self.sides for term in side.terms()] + [{"kind": self.how}]


@dataclass(frozen=True)
class Block(Selection):
    x: Range = _OPEN
    y: Range = _OPEN
    z: Range = _OPEN

    def terms(self) -> list[dict[str, Any]]:
        low, high = zip(_ends(self.x), _ends(self.y), _ends(self.z), strict=True)
        return [{"kind": "block", "point": low, "other": high}]


@dataclass(frozen=True)
class Sphere(Selection):
    center: Point
    radius: float

    def terms(self) -> list[dict[str, Any]]:
        return [{"kind": "sphere", "point": self.center, "radius": self.radius}]


@dataclass(frozen=True)
class Cylinder(Selection):
    """Along `axis`. Its `center` has the other two coordinates, in the order x, y, z."""

    axis: str
    center: Point
    radius: float
    ends: Range = _OPEN

    def terms(self) -> list[dict[str, Any]]:
        if self.axis not in ("x", "y", "z") or len(self.center) != 2:
            raise InputError("a cylinder needs the axis x, y or z, and the other two coordinates")
        axis = "xyz".index(self.axis)
        low, high = ([*self.center[:axis], end, *self.center[axis:]] for end in _ends(self.ends))
        return [
            {"kind": "cylinder", "axis": axis, "point": low, "other": high, "radius": self.radius}
        ]


@dataclass(frozen=True)
class Prism(Selection):
    """A block whose edges are tilted as those of a box are."""

    x: tuple[float, float]
    y: tuple[float, float]
    z: tuple[float, float]
    xy: float = 0
    xz: float = 0
    yz: float = 0

    def terms(self) -> list[dict[str, Any]]:
        spans = (self.x, self.y, self.z)
        return [
            {
                "kind": "prism",
                "point": [low for low, _ in spans],
                "other": [high - low for low, high in spans],
                "tilt": [self.xy, self.xz, self.yz],
            }
        ]


@dataclass(frozen=True)
class Plane(Selection):
    """All that lies on the side of `point` that `normal` points to."""

    point: Point
    normal: Point

    def terms(self) -> list[dict[str, Any]]:
        return [{"kind": "plane", "point": self.point, "other": self.normal}]


@dataclass(frozen=True)
class Element(Selection):
    symbol: str

    def terms(self) -> list[dict[str, Any]]:
        return [{"kind": "element", "name": self.symbol}]


@dataclass(frozen=True)
class Group(Selection):
    """The atoms that `Simulation.group` has given this name. They keep it wherever they go."""

    name: str

    def terms(self) -> list[dict[str, Any]]:
        return [{"kind": "group", "name": self.name}]


class Ids(Selection):
    """For a mask, give `simulation.ids[mask]`."""

    def __init__(self, ids: int | Iterable[int]) -> None:
        self.ids = id_list(ids)

    def terms(self) -> list[dict[str, Any]]:
        return [{"kind": "ids", "ids": self.ids}]

"""What is measured. LAMMPS's name for each is in brackets."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Literal

from ._parts import OnAtoms, Part, Thermometer
from ._selections import Selection


@dataclass(frozen=True, eq=False)
class Named(Part):
    """Stands for the measurement that was added under that name."""

    of: str


@dataclass(frozen=True, eq=False)
class PotentialEnergy(OnAtoms):
    """Of each atom, in eV (pe/atom)."""


@dataclass(frozen=True, eq=False)
class KineticEnergy(OnAtoms):
    """Of each atom, in eV (ke/atom), or over 3k/2 in K."""

    as_temperature: bool = False


@dataclass(frozen=True, eq=False)
class Stress(OnAtoms):
    """Of each atom, times a volume, in eV: xx, yy, zz, xy, xz and yz (stress/atom)."""

    kinetic: bool = True


@dataclass(frozen=True, eq=False)
class Property(OnAtoms):
    """Of each atom, along x, y and z (property/atom)."""

    of: Literal["position", "unwrapped", "velocity", "force", "pair_force"]


@dataclass(frozen=True, eq=False)
class Displacement(OnAtoms):
    """Of each atom since this was added: x, y, z and the length (displace/atom)."""


@dataclass(frozen=True, eq=False)
class Coordination(OnAtoms):
    """How many `neighbors` each atom has within a `cutoff` (coord/atom)."""

    cutoff: float
    neighbors: Selection | None = None


@dataclass(frozen=True, eq=False)
class Centrosymmetry(OnAtoms):
    """Of each atom, in Å², from 12 `neighbors` in fcc and 8 in bcc (centro/atom)."""

    neighbors: int = 12


@dataclass(frozen=True, eq=False)
class CommonNeighbors(OnAtoms):
    """Of each atom: 1 for fcc, 2 for hcp, 3 for bcc, 4 for icosahedral, or else 5 (cna/atom)."""

    cutoff: float


@dataclass(frozen=True, eq=False)
class Reduce(OnAtoms):
    """Over the atoms, of a measurement of each (reduce)."""

    of: Part
    how: Literal["sum", "mean", "min", "max"] = "sum"


@dataclass(frozen=True, eq=False)
class Count(OnAtoms):
    """How many atoms there are (count)."""


@dataclass(frozen=True, eq=False)
class Temperature(OnAtoms):
    """In K (temp, temp/partial, temp/com and temp/region)."""

    thermometer: Thermometer | None = None


@dataclass(frozen=True, eq=False)
class CenterOfMass(OnAtoms):
    """Of the unwrapped atoms (com)."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Msd(OnAtoms):
    """The mean-square displacement since this was added: x, y, z and their total (msd).

    `without_drift` leaves out the motion of the centre of mass. With `average_every`, each atom
    counts from the mean of its places, which are sampled every so many steps.
    """

    without_drift: bool = False
    average_every: int = 0


@dataclass(frozen=True, eq=False)
class ForceBetween(OnAtoms):
    """On its atoms, from their pairs with the `others` (group/group)."""

    others: Selection


@dataclass(frozen=True, eq=False)
class Rdf(OnAtoms):
    """A table of r, g and coordination (rdf)."""

    bins: int = 100
    cutoff: float | None = None
    neighbors: Selection | None = None


@dataclass(frozen=True, eq=False)
class WarrenCowley(OnAtoms):
    """Short-range order: 1 - p/c, where p is the share of B among the neighbours of A in a shell,
    and c its share among the atoms. `shells` are the outer radii.

    Its numbers go by shell, then by A, and then by B, and their columns end in A_B_SHELL.
    """

    elements: Sequence[str]
    shells: Sequence[float]


@dataclass(frozen=True, eq=False)
class Profile(OnAtoms):
    """A table of equal slices of the box: position, count, density, and the mean `of` a measurement
    of each atom (chunk/atom bin/1d, with ave/chunk)."""

    axis: Literal["x", "y", "z"] = "z"
    bins: int = 20
    of: Part | None = None


@dataclass(frozen=True, eq=False)
class HeatFlux(OnAtoms):
    """Times the volume, in eV·Å/fs: x, y and z, and then the part that is carried (heat/flux)."""


@dataclass(frozen=True, eq=False)
class Average(Part):
    """Over time. A block of `repeat` samples, `every` steps apart, ends at each multiple of
    `interval`. The result is the mean of the last `window` blocks, or with 0 of all (ave/time,
    ave/chunk and ave/atom)."""

    of: Part
    every: int = 1
    repeat: int = 1
    _: KW_ONLY
    interval: int = 0
    window: int = 1

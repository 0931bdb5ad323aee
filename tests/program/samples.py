"""Reference figures, extended XYZ files, and a potential made from a formula."""

import csv
import itertools
import math
import re
import shlex
from dataclasses import dataclass

import numpy as np
from driver import DATA, lammps_potential

BOLTZMANN = 8.6173324e-5  # eV/K
AMU = 1.660538921e-17 / 1.602176565e-19  # eV fs²/Å²


@dataclass
class Case:
    """A command line of CoMD 1.1, and the rows that it printed."""

    args: str
    rows: list

    def __str__(self):
        return self.args.replace("-d $LAMMPS_POTENTIALS ", "").replace(" ", "")

    @property
    def flags(self):
        if "$LAMMPS_POTENTIALS" not in self.args:
            return self.args
        potential = lammps_potential(re.search(r"-p (\S+)", self.args)[1])
        return re.sub(r"-[dp] \S+", "", self.args) + " " + potential

    @property
    def launch(self):
        ranks = math.prod(int(count) for count in re.findall(r"-[ijk] (\d+)", self.args))
        if ranks > 1:
            return {"ranks": ranks}
        return {"threads": None if self.rows[0]["atoms"] > 5000 else 1}


def read_cases(name):
    cases = {}
    with (DATA / name).open() as file:
        for row in csv.DictReader(file):
            args = row.pop("args")
            case = cases.setdefault(args, Case(args, []))
            case.rows.append({column: float(text) for column, text in row.items()})
    return list(cases.values())


class Frame:
    """A frame of extended XYZ. `frame["forces"]` is a column, and `frame.keys` is line 2."""

    def __init__(self, header, lines):
        self.keys = dict(word.split("=", 1) for word in shlex.split(header))
        table = np.array([line.split() for line in lines])
        self._columns = {}
        for name, kind, width in re.findall(r"(\w+):([SRLI]):(\d)", self.keys["Properties"]):
            column, table = np.hsplit(table, [int(width)])
            column = column[:, 0] if width == "1" else column
            self._columns[name] = column.astype(float) if kind in "RI" else column
        self.atoms = len(lines)
        self.box = self.matrix("Lattice").diagonal()
        self.energy = float(self.keys["energy"])

    def __getitem__(self, name):
        return self._columns[name]

    def matrix(self, key):
        return np.array(self.keys[key].split(), float).reshape(3, 3)

    def velocities(self):
        """In Å/fs."""
        return self["momenta"] / self["masses"][:, None] / math.sqrt(AMU)

    def separations(self, positions):
        """From `positions` to this frame's atoms, by the nearest image."""
        difference = self["pos"] - positions
        return difference - self.box * np.round(difference / self.box)


def read_frames(path):
    lines = iter(path.read_text().splitlines())
    return [Frame(next(lines), list(itertools.islice(lines, int(count)))) for count in lines]


def write_xyz(path, species, positions, cell=None, keys=""):
    """Returns the flags that load the file, for a run in its folder."""
    if cell is not None:
        keys += f' Lattice="{" ".join(str(float(x)) for x in np.ravel(cell))}"'
    rows = zip(species, np.asarray(positions, float).tolist(), strict=True)
    lines = [f"{name} {' '.join(map(str, numbers))}\n" for name, numbers in rows]
    path.write_text(f"{len(lines)}\n{keys}\n" + "".join(lines))
    return f"--structure {path.name}"


def fcc_sites(cells):
    """In units of the lattice constant."""
    sites = np.array(list(itertools.product(range(2 * cells), repeat=3)))
    return sites[sites.sum(axis=1) % 2 == 0] / 2


def assert_close(actual, expected, within):
    np.testing.assert_allclose(actual, expected, rtol=0, atol=within, equal_nan=False)


@dataclass
class ModelMetal:
    """A copper-like second-moment potential, tapered to zero at the cutoff."""

    cutoff: float = 5.0
    points: int = 2000
    dip: float = 0.0  # makes the density negative far from an atom
    offset: float = 0.0  # F(0)

    def taper(self, r):
        return (1 - (r / self.cutoff) ** 8) ** 2

    def density(self, r):
        return (1.5 * np.exp(-4.5 * (r / 2.556 - 1)) - self.dip) * self.taper(r)

    def pair(self, r):
        return 0.17 * np.exp(-11 * (r / 2.556 - 1)) * self.taper(r)

    def embedding(self, density):
        return self.offset - np.sqrt(density)

    def fcc_energy(self, constant=3.615):
        """Per atom, from the formula."""
        sites = np.array(list(itertools.product(range(-8, 9), repeat=3)))
        r = np.linalg.norm(sites[sites.sum(axis=1) % 2 == 0], axis=1) * constant / 2
        r = r[(r > 0) & (r < self.cutoff)]
        return self.embedding(self.density(r).sum()) + self.pair(r).sum() / 2

    def setfl(self):
        """One value a line. As in many published files, the two grids differ in length and the
        cutoff lies one step past the tables."""
        r = np.arange(self.points) * self.cutoff / self.points
        density = np.linspace(0, 60, self.points + 1)
        values = [*self.embedding(density), *self.density(r), *(r * self.pair(r))]
        return [
            *["comment"] * 3,
            "1 Cu",
            f"{len(density)} {density[1]:.16e} {len(r)} {r[1]:.16e} {self.cutoff}",
            "29 63.55 3.615 FCC",
            *(f"{value:.16e}" for value in values),
        ]

    def write(self, folder):
        """Returns the flags that load the file, for a run in `folder`."""
        (folder / "model.eam.alloy").write_text("\n".join(self.setfl()) + "\n")
        return "-e -d . -p model.eam.alloy"


@dataclass
class ArmouredMetal(ModelMetal):
    """Its pairs repel as the nuclei of Ziegler, Biersack and Littmark do, and its density ends."""

    points: int = 10000

    def density(self, r):
        return super().density(np.hypot(r, 1.5)) * self.taper(r)

    def pair(self, r):
        r = np.maximum(r, 1e-6)
        x = r * 2 * 29**0.23 / 0.4685
        terms = [(0.18175, 3.1998), (0.50986, 0.94229), (0.28022, 0.4029), (0.02817, 0.20162)]
        return 14.4 * 29**2 / r * sum(a * np.exp(-b * x) for a, b in terms) * self.taper(r)

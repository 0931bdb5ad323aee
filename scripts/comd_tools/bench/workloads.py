"""The benchmark workloads."""

import argparse
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..command_line import one_of, size
from ..errors import InputError
from ..program import box_flags

PRECISIONS = ("double", "mixed")


@dataclass(frozen=True)
class Material:
    potential_flags: tuple[str, ...]
    temperature: int = 600  # K
    time_step: int = 1  # fs
    print_rate: int = 10
    gpu_steps: int = 100
    cpu_steps: int = 100


@dataclass(frozen=True)
class Published:
    """A crystal, or a random alloy on its sites, with a potential that is not bundled."""

    file: str
    shares: dict[str, float]  # by element, in the file's order
    lattice_constant: float  # Å
    lattice: str = "fcc"

    @property
    def material(self) -> Material:
        flags = ["-e", "-p", self.file, "--convention", "lammps", "-l", str(self.lattice_constant)]
        if len(self.shares) > 1:
            shares = ",".join(f"{element}={share}" for element, share in self.shares.items())
            flags += ["--composition", shares]
        return Material(tuple(flags), 1200, time_step=2, print_rate=100, gpu_steps=500)

    def find(self, folders: Sequence[Path]) -> Path:
        for folder in folders:
            if (folder / self.file).is_file():
                return (folder / self.file).absolute()
        where = " or ".join(map(str, folders))
        raise InputError(f"{self.file} is not in {where}: name its folder with --published")


PUBLISHED = {
    "Cu": Published("Cu_mishin1.eam.alloy", {"Cu": 1}, 3.615),
    "Fe": Published("Fe_mm.eam.fs", {"Fe": 1}, 2.855324, "bcc"),
    "CuNi": Published("CuNi.eam.alloy", {"Cu": 0.5, "Ni": 0.5}, 3.57),
    "NiAl": Published("Mishin-Ni-Al-2009.eam.alloy", {"Ni": 0.75, "Al": 0.25}, 3.58),
    "CuZr": Published("CuZr_mm.eam.fs", {"Cu": 0.5, "Zr": 0.5}, 4.12),
    "FeNiCrCoCu": Published(
        "FeNiCrCoCu-heafixed.setfl", dict.fromkeys(("Fe", "Ni", "Cr", "Co", "Cu"), 0.2), 3.56
    ),
}

MATERIALS = {
    "solid": Material(("-e",)),
    "melt": Material(("-e",), 6000, time_step=2, print_rate=100, gpu_steps=1000, cpu_steps=300),
    "long-tables": Material(("-e", "-t", "setfl")),
    "lj": Material(()),
    "long-run": Material(("-e",), print_rate=1000, gpu_steps=5000, cpu_steps=5000),
    **{kind: job.material for kind, job in PUBLISHED.items()},
}


@dataclass(frozen=True)
class Workload:
    kind: str
    n: int
    precision: str = "double"

    @staticmethod
    def parse(text: str) -> "Workload":
        kind, *rest = text.split(":")
        if len(rest) not in (1, 2):
            raise argparse.ArgumentTypeError(f"{text!r} is not like solid:20 or solid:20:mixed")
        precision = one_of(*PRECISIONS)(rest[1]) if rest[1:] else "double"
        return Workload(one_of(*MATERIALS)(kind), size(rest[0]), precision)

    def __str__(self) -> str:
        return f"{self.kind}:{self.n}" + (":mixed" if self.precision == "mixed" else "")

    @property
    def file_name(self) -> str:
        return str(self).replace(":", "-")

    @property
    def material(self) -> Material:
        return MATERIALS[self.kind]

    def potential_file(self, folders: Sequence[Path]) -> Path | None:
        """None for a bundled potential."""
        return PUBLISHED[self.kind].find(folders) if self.kind in PUBLISHED else None

    def flags(
        self, steps: int, copies: tuple[int, int, int] = (1, 1, 1), folders: Sequence[Path] = ()
    ) -> list[str]:
        """A published potential is looked for in `folders`, if any are given."""
        material = self.material
        file = self.potential_file(folders) if folders else None
        return [
            *material.potential_flags,
            *(("-d", str(file.parent)) if file else ()),
            *box_flags(*(self.n * count for count in copies)),
            *("-T", str(material.temperature), "-D", str(material.time_step)),
            *("-N", str(steps), "-n", str(material.print_rate), "--precision", self.precision),
        ]


def require_files(workloads: Sequence[Workload], folders: Sequence[Path]) -> None:
    """Raises InputError now, and not after the workloads that come first have run."""
    for workload in workloads:
        workload.potential_file(folders)


def published_workloads(fcc_cells: int, precisions: Sequence[str] = ("double",)) -> list[Workload]:
    """With about as many atoms each. A bcc cell has half as many."""
    cells = {"fcc": fcc_cells, "bcc": round(1.25 * fcc_cells)}
    return [
        Workload(kind, cells[job.lattice], precision)
        for precision in precisions
        for kind, job in PUBLISHED.items()
    ]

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

    file: str  # for MEAM, the library and the parameters, with a comma between them
    shares: dict[str, float]  # by element, in the file's order
    lattice_constant: float  # Å
    lattice: str = "fcc"

    @property
    def files(self) -> list[str]:
        return self.file.split(",")

    @property
    def is_meam(self) -> bool:
        return self.file.endswith(".meam")

    @property
    def material(self) -> Material:
        flags = ["-e", "-p", self.file, "--convention", "lammps", "-l", str(self.lattice_constant)]
        if self.is_meam:
            flags += ["--meam-elements", ",".join(self.shares), "--lattice", self.lattice]
        if len(self.shares) > 1:
            shares = ",".join(f"{element}={share}" for element, share in self.shares.items())
            flags += ["--composition", shares]
        steps = 100 if self.is_meam else 500
        return Material(tuple(flags), 1200, time_step=2, print_rate=100, gpu_steps=steps)

    def find(self, folders: Sequence[Path]) -> Path:
        """The first that has its files."""
        for folder in folders:
            if all((folder / file).is_file() for file in self.files):
                return folder.absolute()
        where = " or ".join(map(str, folders))
        raise InputError(f"{self.file} is not in {where}: name its folder with --published")


def _meam(elements: Sequence[str], lattice_constant: float, lattice: str = "fcc") -> Published:
    name = "".join(elements)
    files = f"meam-{name}/library.meam,meam-{name}/{name}.meam"
    return Published(files, dict.fromkeys(elements, 1 / len(elements)), lattice_constant, lattice)


EAM = {
    "Cu": Published("Cu_mishin1.eam.alloy", {"Cu": 1}, 3.615),
    "Fe": Published("Fe_mm.eam.fs", {"Fe": 1}, 2.855324, "bcc"),
    "CuNi": Published("CuNi.eam.alloy", {"Cu": 0.5, "Ni": 0.5}, 3.57),
    "NiAl": Published("Mishin-Ni-Al-2009.eam.alloy", {"Ni": 0.75, "Al": 0.25}, 3.58),
    "CuZr": Published("CuZr_mm.eam.fs", {"Cu": 0.5, "Zr": 0.5}, 4.12),
    "FeNiCrCoCu": Published(
        "FeNiCrCoCu-heafixed.setfl", dict.fromkeys(("Fe", "Ni", "Cr", "Co", "Cu"), 0.2), 3.56
    ),
}
MANY_BODY = {
    "MEAM-Cu": _meam(["Cu"], 3.613),
    "MEAM-Fe": _meam(["Fe"], 2.8637, "bcc"),
    "MEAM-CoNiCrFeMn": _meam(["Co", "Ni", "Cr", "Fe", "Mn"], 3.595),
    "ADP-AlCu": Published("AlCu.adp", {"Al": 0.95, "Cu": 0.05}, 4.05),
}
PUBLISHED = EAM | MANY_BODY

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

    def potential_folder(self, folders: Sequence[Path]) -> Path | None:
        """None for a bundled potential."""
        return PUBLISHED[self.kind].find(folders) if self.kind in PUBLISHED else None

    def flags(
        self, steps: int, copies: tuple[int, int, int] = (1, 1, 1), folders: Sequence[Path] = ()
    ) -> list[str]:
        """A published potential is looked for in `folders`, if any are given."""
        material = self.material
        folder = self.potential_folder(folders) if folders else None
        return [
            *material.potential_flags,
            *(("-d", str(folder)) if folder else ()),
            *box_flags(*(self.n * count for count in copies)),
            *("-T", str(material.temperature), "-D", str(material.time_step)),
            *("-N", str(steps), "-n", str(material.print_rate), "--precision", self.precision),
        ]


def require_files(workloads: Sequence[Workload], folders: Sequence[Path]) -> None:
    """Raises InputError now, and not after the workloads that come first have run."""
    for workload in workloads:
        workload.potential_folder(folders)


def published_workloads(
    fcc_cells: int, precisions: Sequence[str] = ("double",)
) -> dict[str, list[Workload]]:
    """By the word that stands for them, with about as many atoms each. A bcc cell has half."""
    cells = {"fcc": fcc_cells, "bcc": round(1.25 * fcc_cells)}
    return {
        word: [
            Workload(kind, cells[job.lattice], precision)
            for precision in precisions
            for kind, job in jobs.items()
        ]
        for word, jobs in (("published", EAM), ("many-body", MANY_BODY))
    }

"""The benchmark workloads."""

import argparse
from dataclasses import dataclass

from ..command_line import one_of, size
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


MATERIALS = {
    "solid": Material(("-e",)),
    "melt": Material(("-e",), 6000, time_step=2, print_rate=100, gpu_steps=1000, cpu_steps=300),
    "long-tables": Material(("-e", "-t", "setfl")),
    "lj": Material(()),
    "long-run": Material(("-e",), print_rate=1000, gpu_steps=5000, cpu_steps=5000),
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

    def flags(self, steps: int, copies: tuple[int, int, int] = (1, 1, 1)) -> list[str]:
        material = self.material
        return [
            *material.potential_flags,
            *box_flags(*(self.n * count for count in copies)),
            *("-T", str(material.temperature), "-D", str(material.time_step)),
            *("-N", str(steps), "-n", str(material.print_rate), "--precision", self.precision),
        ]

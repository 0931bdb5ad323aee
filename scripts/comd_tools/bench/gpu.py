"""Measures the GPU workloads beside the figures recorded for other programs."""

from argparse import Namespace
from functools import partial

from ..launch import Layout
from ..program import Program
from ..reporting import Column
from .measurement import DEFAULT_LAUNCHER, Row, measure, noting_failure, until_interrupted
from .plots import plot_rates
from .report import report
from .workloads import PRECISIONS, Workload, require_files

# The best rate, in atoms/us, of LAMMPS (Kokkos) and CoMD-CUDA at the same precision, each at the
# best settings found, on one H100 80GB HBM3. docs/performance.md gives their versions.
_BENCHMARK_PEERS = {
    Workload("solid", 100): ("LAMMPS", 687),
    Workload("solid", 49): ("LAMMPS", 432),
    Workload("solid", 20): ("LAMMPS", 72),
    Workload("melt", 64): ("LAMMPS", 315),
    Workload("long-tables", 100): ("CoMD-CUDA", 349),
    Workload("lj", 100): ("LAMMPS", 1072),
    Workload("solid", 100, "mixed"): ("LAMMPS", 887),
}
_LAMMPS_ON_PUBLISHED: dict[tuple[str, int], tuple[int, ...]] = {  # in double and mixed precision
    ("Cu", 64): (342, 460),
    ("Fe", 80): (302, 422),
    ("CuNi", 64): (296, 334),
    ("NiAl", 64): (147, 187),
    ("CuZr", 64): (102, 121),
    ("FeNiCrCoCu", 64): (179, 221),
    ("MEAM-Cu", 64): (44, 60),
    ("MEAM-Fe", 80): (59, 78),
    ("MEAM-CoNiCrFeMn", 64): (12,),
    ("ADP-AlCu", 64): (57, 61),
}
PEERS = _BENCHMARK_PEERS | {
    Workload(kind, n, precision): ("LAMMPS", rate)
    for (kind, n), rates in _LAMMPS_ON_PUBLISHED.items()
    for precision, rate in zip(PRECISIONS, rates, strict=False)
}
# In a small box a step takes microseconds, so only many of them give a steady rate.
WORKLOADS = [*_BENCHMARK_PEERS, *(Workload("long-run", n) for n in (5, 10, 20, 32))]
_PEER_NOTE = """
The peers ran on one H100 80GB HBM3; on other hardware a ratio compares the machines too.
Their best on solid:100: 568 bytes/atom (LAMMPS, mixed) and a process of 2.35 s (GPUMD)."""


def run(arguments: Namespace) -> int:
    require_files(arguments.workloads, arguments.published)
    program = Program.from_arguments(arguments, DEFAULT_LAUNCHER)
    rows: list[Row] = []
    for workload in until_interrupted(arguments.workloads):
        flags = [
            *workload.flags(workload.material.gpu_steps, folders=arguments.published),
            "--backend",
            "cuda",
            *arguments.flags,
        ]
        row: Row = {"workload": str(workload)}
        rows.append(row)
        with noting_failure(row):
            row |= measure(arguments, program, workload.file_name, Layout(), flags)
            if workload in PEERS:
                row["peer"], row["peer_atoms_per_us"] = PEERS[workload]
                row["ratio"] = row["atoms_per_us"] / row["peer_atoms_per_us"]
    comparison = [
        Column("peer", "best peer"),
        Column("peer_atoms_per_us", "its rate", "d"),
        Column("ratio", "ratio", ".2f"),
    ]
    draw = partial(plot_rates, peer="best peer on one H100")
    status = report(arguments, rows, [], comparison, draw)
    if any("ratio" in row for row in rows):
        print(_PEER_NOTE)
    return status

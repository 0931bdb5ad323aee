"""Measures the CPU rate against LAMMPS's.

A shared machine's speed wanders, so the two run in turn, and the figure is the median of the
ratios within each turn.
"""

import statistics
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from ..errors import RunError
from ..launch import Layout
from ..locations import find_potentials
from ..program import Program, Report
from ..reporting import Column
from .lammps import Lammps, LammpsResult
from .measurement import (
    DEFAULT_LAUNCHER,
    Row,
    noting_failure,
    spread_over,
    summarise,
    timed_run,
    until_interrupted,
)
from .plots import plot_rates
from .report import report
from .workloads import Workload, require_files

# In eV/atom. LAMMPS's rounded Hartree and Bohr shift the energy of a funcfl file by about 2e-3.
_SAME_SYSTEM = 1e-2


def run(arguments: Namespace) -> int:
    require_files(arguments.workloads, arguments.published)
    program = Program.from_arguments(arguments, DEFAULT_LAUNCHER)
    potentials = arguments.potentials or find_potentials()
    lammps = Lammps(
        arguments.lammps, potentials, arguments.published, program.launcher, program.runner
    )
    peer_layouts = lammps.layouts(arguments.cores)
    rows: list[Row] = []
    for workload in until_interrupted(arguments.workloads):
        precisions = arguments.precision if workload.precision == "double" else ["mixed"]
        contenders = [replace(workload, precision=precision) for precision in precisions]
        new_rows = [{"workload": str(ours), "cores": arguments.cores} for ours in contenders]
        rows += new_rows
        with noting_failure(*new_rows):
            results = _race(arguments, program, contenders, lammps, peer_layouts)
            for row, result in zip(new_rows, results, strict=True):
                row |= result
    comparison = [
        Column("peer", "peer"),
        Column("peer_atoms_per_us", "its rate", ".2f"),
        Column("ratio", "ratio", ".2f"),
    ]
    draw = partial(plot_rates, peer=f"LAMMPS, double, on the same {arguments.cores} core(s)")
    return report(arguments, rows, [Column("cores", "cores", "d")], comparison, draw)


def _race(
    arguments: Namespace,
    program: Program,
    contenders: Sequence[Workload],
    lammps: Lammps,
    peer_layouts: Sequence[Layout],
) -> list[Row]:
    our_layout = spread_over(arguments.cores, arguments.by)
    ours: dict[Workload, list[Report]] = {workload: [] for workload in contenders}
    theirs: dict[Layout, list[LammpsResult]] = {layout: [] for layout in peer_layouts}
    for turn in range(1, arguments.repeat + 1):
        for workload, reports in ours.items():
            flags = workload.flags(workload.material.cpu_steps, folders=arguments.published)
            flags += ["--backend", "openmp"]
            name = f"{workload.file_name}.{turn}"
            reports.append(timed_run(program, name, our_layout, [*flags, *arguments.flags]))
        for layout, results in theirs.items():
            name = f"{contenders[0].file_name}.lammps-{layout.ranks}x{layout.threads}.{turn}"
            results.append(lammps.run(name, layout, contenders[0]))
    best = max(theirs, key=lambda layout: statistics.median(r.rate for r in theirs[layout]))
    peer = "LAMMPS" + (
        " by ranks" if best.ranks > 1 else " by threads" if best.threads != 1 else ""
    )
    return [
        {**_against(arguments, reports, theirs[best]), "peer": peer} for reports in ours.values()
    ]


def _against(
    arguments: Namespace, reports: Sequence[Report], results: Sequence[LammpsResult]
) -> Row:
    ours, theirs = reports[0].rows[0]["potential_energy"], results[0].lattice_energy
    if ours is None or not abs(ours - theirs) <= _SAME_SYSTEM:
        raise RunError(
            f"not the same system: CoMD starts at {ours or 0:.4f}, LAMMPS at {theirs:.4f} eV"
        )
    row = summarise(arguments, reports)
    peer_rates = [result.rate for result in results]
    ratios = [rate / peer_rate for rate, peer_rate in zip(row["rates"], peer_rates, strict=True)]
    return row | {
        "peer_atoms_per_us": statistics.median(peer_rates),
        "peer_rates": peer_rates,
        "ratio": statistics.median(ratios),
    }

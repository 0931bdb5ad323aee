"""Measures how much of a GPU's rate is left when its halos travel by each transport."""

from argparse import Namespace
from functools import partial

from ..errors import RefusedError, RunError
from ..launch import Layout
from ..program import Program
from ..reporting import Column
from .measurement import DEFAULT_LAUNCHER, Row, measure, noting_failure, until_interrupted
from .plots import plot_rates
from .report import report
from .workloads import Workload, require_files

TRANSPORTS = ("staged", "mpi", "peer", "nccl")
DEFAULT_TRANSPORTS = ("staged", "peer", "nccl")
WORKLOADS = [Workload("solid", n) for n in (20, 32, 64, 100)]
_STEPS, _PRINT_RATE = 500, 100


def run(arguments: Namespace) -> int:
    require_files(arguments.workloads, arguments.published)
    program = Program.from_arguments(arguments, DEFAULT_LAUNCHER)
    transports = ["none", *(arguments.transports or DEFAULT_TRANSPORTS)]
    rows: list[Row] = []
    plain: Row = {}
    cases = [(workload, halo) for workload in arguments.workloads for halo in transports]
    for workload, halo in until_interrupted(cases):
        row: Row = {"workload": str(workload), "halo": halo}
        rows.append(row)
        if halo == "none":
            plain = row
        with noting_failure(row):
            row |= _measure(arguments, program, workload, halo)
            if row is not plain and "checksum" in row:
                row["kept"] = _share_kept(row, plain)
    comparison = [Column("kept", "kept", ".0%"), Column("unavailable", "unavailable")]
    draw = partial(plot_rates, peer=None)
    return report(arguments, rows, [Column("halo", "halo")], comparison, draw)


def _measure(arguments: Namespace, program: Program, workload: Workload, halo: str) -> Row:
    flags = [*workload.flags(_STEPS, folders=arguments.published), "-n", str(_PRINT_RATE)]
    flags += ["--backend", "cuda"]
    if halo != "none":
        flags += ["--mpi-self-halo", "--halo", halo]
    name = f"{workload.file_name}.{halo}"
    try:
        return measure(arguments, program, name, Layout(), [*flags, *arguments.flags])
    except RefusedError as error:
        if halo == "none" or arguments.transports:
            raise
        return {"unavailable": str(error)}


def _share_kept(row: Row, plain: Row) -> float:
    if "failure" in plain:
        raise RunError("there is no run without halos to hold it to")
    if row["checksum"] != plain["checksum"]:
        raise RunError("the checksum differs from that without halos")
    return float(row["atoms_per_us"] / plain["atoms_per_us"])

"""The command line of comd-bench."""

import argparse
import os
import sys
from pathlib import Path

from ..command_line import (
    add_launcher_option,
    add_reference_option,
    add_report_options,
    add_run_options,
    command_words,
    list_of,
    one_of,
    output_file,
    positive_integer,
    positive_number,
    run_tool,
    size,
    subcommands,
)
from . import compare, cpu, gpu, halo, scaling
from .measurement import DEFAULT_LAUNCHER
from .workloads import PRECISIONS, Workload, published_workloads

_DEBIAN_POTENTIALS = "/usr/share/lammps/potentials"
_GUIDE = """\
Without a subcommand, gpu runs. Words after -- are flags of CoMD.

A workload is KIND:N or KIND:N:mixed, a cube of N unit cells along an edge:
  solid        -e
  melt         -e -T 6000 -D 2 -n 100, with -N 1000 for gpu and -N 300 otherwise
  long-tables  -e -t setfl
  lj           Lennard-Jones
  long-run     -e -N 5000 -n 1000
  Cu, Fe, CuNi, NiAl, CuZr, FeNiCrCoCu
               published potentials (see --published), with --convention lammps -T 1200 -D 2
               -n 100, and -N 500 for gpu. The word published stands for all six.
  MEAM-Cu, MEAM-Fe, MEAM-CoNiCrFeMn, ADP-AlCu
               likewise, but MEAM with -N 100. The word many-body stands for all four.
halo runs any of them with -N 500 -n 100.

columns:
  atoms/us     atom-steps per microsecond of the time-step loop; the median
  spread       the fastest run less the slowest, over the median
  bytes/atom   peak GPU memory, or on a CPU peak resident memory, over all ranks
  process (s)  wall time of the whole process; the median
  efficiency   rate per rank or thread, over that of the smallest count
  kept         rate with --mpi-self-halo, over that without halos
  bundled figures  what the result matches; empty where no figure applies

examples:
  comd-bench --json gpu.json --plot gpu.png
  comd-bench gpu --workloads solid:20,melt:64 --repeat 3
  comd-bench gpu --workloads published --published /usr/share/lammps/potentials,downloads
  comd-bench halo --transports staged,peer
  comd-bench compare old.json new.json
  comd-bench cpu --cores 2 --precision double
  comd-bench strong --workload solid:64 --by threads --counts 1,2,4,8,16
  comd-bench weak --workload solid:100 --counts 1,8,64 --launcher 'srun --gpu-bind=none'

Exit status: 1 if a run fails, or differs from another or from the bundled figures, 2 for bad
input, 130 if interrupted, else 0 at any speed. compare gives 1 for other bits or a real
slowdown."""


def _add_workloads(
    parser: argparse.ArgumentParser, default: list[Workload], sets: dict[str, list[Workload]]
) -> None:
    def workloads(text: str) -> list[Workload]:
        words = [str(one) for word in list_of(str)(text) for one in sets.get(word, [word])]
        return list_of(Workload.parse)(",".join(words))

    parser.add_argument(
        "--workloads",
        type=workloads,
        default=default,
        metavar="LIST",
        help=f"between commas (default: {', '.join(map(str, default))})",
    )


def _add_by(parser: argparse.ArgumentParser, default: str) -> None:
    parser.add_argument(
        "--by",
        choices=("ranks", "threads"),
        default=default,
        help="how CoMD uses more than one core (default: %(default)s)",
    )


def _add_cpu_options(parser: argparse.ArgumentParser) -> None:
    usual = [Workload(kind, 20) for kind in ("solid", "melt", "long-tables", "lj")]
    _add_workloads(parser, usual, published_workloads(15))
    parser.add_argument(
        "--cores",
        type=positive_integer,
        default=1,
        metavar="N",
        help="LAMMPS uses them by ranks or by threads, whichever is faster (default: 1)",
    )
    _add_by(parser, "threads")
    parser.add_argument(
        "--precision",
        type=list_of(one_of(*PRECISIONS)),
        default=",".join(PRECISIONS),
        metavar="LIST",
        help="of CoMD; LAMMPS always runs in double (default: %(default)s)",
    )
    parser.add_argument(
        "--lammps", type=command_words, default="lmp", metavar="COMMAND", help="(default: lmp)"
    )
    parser.add_argument(
        "--potentials",
        type=Path,
        metavar="FOLDER",
        help="where LAMMPS finds Cu_u6.eam and Cu01.eam.alloy (default: the bundled ones)",
    )


def _add_scaling_options(parser: argparse.ArgumentParser, workload: str, meaning: str) -> None:
    parser.add_argument(
        "--workload", type=Workload.parse, default=workload, help=f"{meaning} (default: {workload})"
    )
    parser.add_argument(
        "--counts",
        type=list_of(size),
        default="1,2",
        metavar="LIST",
        help="numbers of ranks or threads (default: %(default)s)",
    )
    _add_by(parser, "ranks")
    parser.add_argument(
        "--threads-per-rank",
        type=positive_integer,
        default=1,
        metavar="N",
        help="with --by ranks (default: 1)",
    )


def _add_halo_options(parser: argparse.ArgumentParser) -> None:
    _add_workloads(parser, halo.WORKLOADS, published_workloads(64))
    parser.add_argument(
        "--transports",
        type=list_of(one_of(*halo.TRANSPORTS)),
        metavar="LIST",
        help=f"all of which must run (default: those of {','.join(halo.DEFAULT_TRANSPORTS)} "
        "that can)",
    )


def _add_compare_options(parser: argparse.ArgumentParser) -> None:
    for name in ("old", "new"):
        parser.add_argument(
            name,
            type=Path,
            metavar=name.upper(),
            help="a file from CoMD --json or comd-bench --json, or a folder of them",
        )
    parser.add_argument(
        "--tolerance",
        type=positive_number,
        default=2,
        metavar="PERCENT",
        help="a slowdown is real if its whole interval lies beyond this (default: %(default)s)",
    )
    parser.add_argument("--json", type=output_file, metavar="FILE", help="write results as JSON")


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="comd-bench",
        description="Measures the speed, memory and scaling of CoMD.",
        epilog=_GUIDE,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add_command = subcommands(parser, "comd-bench --help explains workloads and columns.")
    on_gpu = add_command("gpu", gpu.run, "rates on a GPU, beside the figures of other programs")
    on_cpu = add_command("cpu", cpu.run, "rates on a CPU, in turn with LAMMPS")
    strong = add_command("strong", scaling.run, "one box on more and more ranks or threads")
    weak = add_command("weak", scaling.run, "a box that grows with the ranks or threads")
    halos = add_command("halo", halo.run, "the share of a GPU's rate that each transport keeps")
    _add_compare_options(add_command("compare", compare.run, "two sets of reports side by side"))

    _add_workloads(on_gpu, gpu.WORKLOADS, published_workloads(64, PRECISIONS))
    _add_halo_options(halos)
    _add_cpu_options(on_cpu)
    _add_scaling_options(strong, "solid:40", "the whole box")
    _add_scaling_options(weak, "solid:20", "the share of one rank or thread")
    for command in (on_gpu, on_cpu, strong, weak, halos):
        command.add_argument(
            "--repeat",
            type=positive_integer,
            default=5,
            metavar="N",
            help="runs of which to take the median (default: %(default)s)",
        )
        command.add_argument(
            "--published",
            type=list_of(Path),
            default=[Path(os.environ.get("LAMMPS_POTENTIALS") or _DEBIAN_POTENTIALS)],
            metavar="FOLDERS",
            help="between commas, where the files of published potentials are "
            f"(default: $LAMMPS_POTENTIALS, or else {_DEBIAN_POTENTIALS})",
        )
        add_reference_option(command, "agreement between the runs")
        add_launcher_option(command, DEFAULT_LAUNCHER)
        add_run_options(command)
        add_report_options(command, "the results")

    words = sys.argv[1:]
    if not words or (words[0].startswith("-") and words[0] not in ("-h", "--help")):
        words.insert(0, "gpu")
    return run_tool(parser, words)

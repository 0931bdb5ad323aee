"""Runs a workload in LAMMPS, at the best settings found for it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..errors import InputError, RunError
from ..launch import Launcher, Layout
from ..reporting import progress
from ..runner import Runner
from .workloads import PUBLISHED, Published, Workload

_COPPER = "pair_style eam\npair_coeff 1 1 Cu_u6.eam"
# The pair commands, and the skin in Å at which LAMMPS ran fastest.
_SETTINGS = {
    "solid": (_COPPER, 1.0),
    "melt": (_COPPER, 0.3),
    "long-tables": ("pair_style eam/alloy\npair_coeff * * Cu01.eam.alloy Cu", 1.0),
    "lj": ("pair_style lj/cut 5.7875\npair_coeff 1 1 0.167 2.315\npair_modify shift yes", 0.3),
}
_PUBLISHED_SKIN = 0.7
_MEAM_SKIN = 0.3
_SCRIPT = """\
units metal
lattice {lattice}
region box block 0 {n} 0 {n} 0 {n}
create_box {types} box
create_atoms 1 box
mass * 63.55
{commands}
velocity all create {material.temperature} 12345 dist gaussian loop geom
neighbor {skin} bin
neigh_modify every 1 delay 0 check yes
fix 1 all nve
timestep {material.time_step}e-3
thermo_style custom step pe ke etotal temp
thermo_modify norm yes
thermo {material.print_rate}
run {material.cpu_steps}
"""
_NUMBER = r"-?\d+(?:\.\d*)?(?:e[-+]?\d+)?"
_FIRST_ROW = re.compile(rf"^\s*Step .*\n\s*0\s+({_NUMBER})", re.M)
_LOOP = re.compile(rf"Loop time of ({_NUMBER}) on (\d+) procs for (\d+) steps with (\d+) atoms")


def _published_commands(job: Published) -> str:
    """Each further type takes its share from the atoms that are still of the first."""
    commands, left = [], 1.0
    for kind, share in enumerate(list(job.shares.values())[1:], start=2):
        commands.append(f"set type 1 type/ratio {kind} {share / left} {12345 * kind}")
        left -= share
    elements, files = " ".join(job.shares), [Path(file).name for file in job.files]
    style = {".meam": "meam", ".adp": "adp", ".fs": "eam/fs"}.get(
        Path(job.file).suffix, "eam/alloy"
    )
    tables = f"{files[0]} {elements} {files[1]}" if job.is_meam else files[0]
    return "\n".join([*commands, f"pair_style {style}", f"pair_coeff * * {tables} {elements}"])


def _script(workload: Workload) -> str:
    if job := PUBLISHED.get(workload.kind):
        lattice, types = f"{job.lattice} {job.lattice_constant}", len(job.shares)
        commands, skin = _published_commands(job), _MEAM_SKIN if job.is_meam else _PUBLISHED_SKIN
    else:
        lattice, types = "fcc 3.615", 1
        commands, skin = _SETTINGS[workload.kind]
    values = {"n": workload.n, "material": workload.material, "skin": skin}
    return _SCRIPT.format(lattice=lattice, types=types, commands=commands, **values)


@dataclass(frozen=True)
class LammpsResult:
    rate: float  # atoms/us
    lattice_energy: float  # potential energy at step 0, eV/atom


@dataclass(frozen=True)
class Lammps:
    words: Sequence[str]
    potentials: Path
    published: Sequence[Path]
    launcher: Launcher
    runner: Runner

    def layouts(self, cores: int) -> list[Layout]:
        """The ways in which this build can use the cores."""
        usage = self.runner.run("lammps.help", [*self.words, "-h"])
        if usage.problem:
            raise InputError(f"LAMMPS does not run (see --lammps): {usage.problem}")
        if cores > 1 and "eam/omp" in usage.text:
            return [Layout(cores, 1), Layout(1, cores)]
        if cores > 1:
            progress("This LAMMPS lacks the OPENMP package, so it runs by ranks only.")
        return [Layout(cores, 1)]

    def run(self, name: str, layout: Layout, workload: Workload) -> LammpsResult:
        script = self.runner.folder / f"{workload.file_name}.lammps.in"
        script.write_text(_script(workload), encoding="utf-8")
        flags = ["-sf", "opt" if layout.threads == 1 else "omp", "-log", "none", "-nocite"]
        command = [*self.launcher.words(layout), *self.words, *flags, "-in", str(script)]
        # Linked by name, since a path in the script would meet LAMMPS's quoting and substitution.
        if folder := workload.potential_folder(self.published):
            tables = [folder / file for file in PUBLISHED[workload.kind].files]
        else:
            tables = list(self.potentials.glob("Cu*.eam*"))
        run = self.runner.run(name, command, layout.environment, tables)
        first_row, loop = _FIRST_ROW.search(run.text), _LOOP.search(run.text)
        if run.problem or not first_row or not loop:
            raise RunError(f"LAMMPS: {run.problem or 'it printed no loop time'}")
        seconds, cores, steps, atoms = map(float, loop.groups())
        if cores != layout.ranks * (layout.threads or 1):
            raise RunError(f"LAMMPS used {cores:.0f} core(s), which is not what was asked for")
        if not atoms * steps * seconds > 0:
            raise RunError("LAMMPS has no rate, as its loop took no time or had no work")
        rate = atoms * steps / seconds / 1e6
        progress(f"{name}: {rate:.2f} atoms/us")
        return LammpsResult(rate, float(first_row[1]))

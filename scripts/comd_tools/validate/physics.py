"""Tells how a run differs from the default EAM run, to which the bundled figures belong."""

import contextlib
import getopt
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from ..errors import InputError
from ..json_report import parse_json

# Settings that differ from the default, as (long flag, value). Empty for the default run.
Physics = frozenset[tuple[str, str]]

DEFAULT_STEPS = 100
_DEFAULT_KELVIN = 600
_KINETIC_PER_KELVIN = 1.5 * 8.6173324e-5  # eV/atom
_ROUNDING = 1e-8  # of a length in a log, which has ten digits
_SIZES = ("nx", "ny", "nz")
_CRYSTAL = re.compile(r"(\d{1,7}) x (\d{1,7}) x (\d{1,7}) (\w+) cells of (\S+) Angstroms")

# fmt: off
_LONG_NAMES = {
    "e": "doeam", "x": "nx", "y": "ny", "z": "nz", "i": "xproc", "j": "yproc", "k": "zproc",
    "N": "nSteps", "n": "printRate", "D": "dt", "l": "lat", "T": "temp", "r": "delta",
    "d": "potDir", "t": "potType", "p": "potName", "S": "skinDistance", "m": "method",
    "a": "gpuAsync", "s": "gpuProfile", "H": "hilbert", "L": "usePairlist",
    "I": "ljInterpolation", "P": "spline",
}
_SWITCHES = {
    "doeam", "gpuProfile", "hilbert", "usePairlist", "ljInterpolation", "spline",
    "gpu-aware-mpi", "mpi-self-halo", "strict", "no-yaml", "plan", "version", "help", "task-farm",
    "stress", "msd",
}
_WITHOUT_EFFECT = {
    "xproc", "yproc", "zproc", "printRate", "potDir", "skinDistance", "method", "gpuAsync",
    "hilbert", "usePairlist", "ljInterpolation", "backend", "simd", "gpu-aware-mpi",
    "mpi-self-halo", "gpu-lists", "gpu-shared-memory", "check", "json", "thermo", "dump",
    "dump-every",
    "checkpoint", "checkpoint-every", "damping", "target-temp", "strict", "no-yaml",
    "halo", "halo-timeout", "expect-checksum", "task-farm", "device", "stress", "msd",
    "dump-format", "dump-columns",
}
# Listed so that no abbreviation of one is taken for a harmless flag, as --str for --strict.
_WITHOUT_DEFAULT = {"composition", "structure", "replicate", "restart", "velocity-unit"}
# One energy per atom, with a scatter that the table shows, is to be expected at every size only if
# nothing but these differs from the default run.
_ALIKE_AT_ANY_SIZE = {
    "doeam", "pair", "potName", "potType", "elements", "mass", "convention", "precision", "lat",
    "lattice", "composition", "temp", "delta", "seed", "nSteps", "dt", "thermostat", "final-temp",
    "damping", "target-temp", "ramp-steps", "stop-drift", "spline", "gpuProfile", "flags",
}
_CHANGING_THE_ENERGY = {"thermostat", "minimize", "pressure", "strain-rate"}
_DEFAULTS = {
    "pair": {"lj"},
    "doeam": {"", "1", "EAM"}, "nSteps": {str(DEFAULT_STEPS)}, "dt": {"1"}, "lat": {"-1", "3.615"},
    "temp": {str(_DEFAULT_KELVIN)}, "delta": {"0"}, "potType": {"funcfl"}, "potName": {"Cu_u6.eam"},
    "precision": {"double"}, "convention": {"comd"}, "thermostat": {"none"}, "lattice": {"fcc"},
    "elements": {"Cu"}, "vacuum": {"0"}, "periodic": {"xyz"}, "seed": {"0"}, "mass": {"Cu=63.55"},
}
_POTENTIAL_FILE = r"(.+?)(?: \(built in\))?, \S+$"
_JOB = re.compile(r"  Job +: (\{.*\})")
# How a log that states no job gives each setting: in CoMD 1.1's words, then in those of our
# releases up to 2.1.0. Later settings have no place here.
_IN_LOG = {
    "doeam": r"doeam: (\d)|Potential +: (EAM|Lennard-Jones),",
    "potName": rf"potName: (\S+)|Potential file +: {_POTENTIAL_FILE}",
    "nSteps": r"nSteps: (\S+)|Steps +: (\d+) of",
    "dt": r"Time step: (\S+)|Steps +: \d+ of (\S+) fs",
    "lat": r"Lattice constant: (\S+)",
    "temp": r"Initial Temperature: (\S+)|drawn for (\S+) K",
    "delta": r"Initial Delta: (\S+)|Displacements +: up to (\S+)",
    "seed": r"Seed +: (\d+)",
    "convention": r"Convention +: (\w+)",
    "thermostat": r"Thermostat +: (.+)",
    "precision": r"Precision +: (\w+)",
    "periodic": r"Periodic axes +: (\w+)",
    "freeze": r"Held atoms +: (.+)",
    "minimize": r"Minimisation +: to (\S+)",
    "max-move": r"Longest move +: (\S+)",
    "final-temp": r"Ramp +: to (\S+)",
    "pressure": r"Pressure +: (.+)",
    "strain-rate": r"Strain rate +: (.+)",
}
# Likewise for a report's options.
_IN_REPORT = {
    "periodic": "periodic", "freeze": "freeze", "minimize": "minimize", "max-move": "max_move",
    "final-temp": "final_temperature", "pressure": "pressure_gpa", "couple": "couple",
    "pressure-damping": "pressure_damping_fs", "strain-rate": "strain_rate_per_ps",
}
# fmt: on


class Crystal(NamedTuple):
    cells: tuple[int, ...]
    lattice: str
    constant: str


def crystal_of(source: str) -> Crystal | None:
    """`source` is where our program says that its atoms are taken from."""
    match = _CRYSTAL.fullmatch(source.strip())
    return Crystal(tuple(map(int, match.groups()[:3])), match[4], match[5]) if match else None


def physics_of_flags(flags: Sequence[str]) -> Physics:
    """Of flags that follow `-e` and a size."""
    settings = _settings_of_flags(flags)
    if settings.keys() & _SIZES:
        raise InputError("the flags after -- must leave the size (-x, -y, -z) alone")
    return _changes(settings)


def read_command(flags: Sequence[str]) -> tuple[list[str], Physics]:
    """The cells along each edge, and the physics, of all the flags of a run."""
    settings = {"doeam": "0", **_settings_of_flags(flags)}
    cells = [_normal_form(settings.pop(name, "20")) for name in _SIZES]
    return cells, _changes(settings)


def physics_of_log(text: str) -> Physics:
    """The job that a log states. Failing that, the settings that it echoes."""
    for line in _JOB.findall(text):
        with contextlib.suppress(ValueError):
            return _physics_of_job(parse_json(line))
    matches = {name: re.search(pattern, text, re.M) for name, pattern in _IN_LOG.items()}
    settings = {name: "".join(match.groups("")) for name, match in matches.items() if match}
    if source := re.search(r"Taken from +: (.+)", text):
        height = re.search(r"Box +: \S+ x \S+ x (\S+)", text)
        settings |= _settings_of_atoms(source[1], _number(height[1]) if height else math.nan)
    masses = re.findall(r"Element +: (\S+), (\S+) amu", text)
    return _changes(settings | _settings_of_masses(masses))


def physics_of_report(report: Mapping[str, Any]) -> Physics:
    """In the terms of physics_of_log, so that reports and logs are compared with each other."""
    if "job" in report:
        return _physics_of_job(report["job"])
    return physics_of_options(report["options"])


def physics_of_options(options: Mapping[str, Any]) -> Physics:
    """Of a report that states no job."""
    file = re.match(_POTENTIAL_FILE, options["potential_file"] or "")
    settings = {
        "doeam": options["potential"],
        "potName": file and file[1],
        "convention": file and options["convention"],
        "nSteps": options["steps"],
        "dt": options["time_step_fs"],
        "temp": options["temperature"],
        "delta": options["displacement"],
        "precision": options["precision"],
        "seed": options.get("seed"),
        **_settings_of_atoms(options["atoms_from"], [math.nan, *options["box"]][-1]),
        **_settings_of_masses(zip(options["elements"], options.get("masses", []), strict=False)),
        **{name: options.get(key) for name, key in _IN_REPORT.items()},
    }
    if options["thermostat"] != "none":
        kelvin, damping = (_normal_form(options[k]) for k in ("target_temperature", "damping_fs"))
        settings["thermostat"] = f"Langevin, {kelvin} K, damping {damping} fs"
    unset = ("None", "False", "[]")
    return _changes({name: value for name, value in settings.items() if str(value) not in unset})


def combined(of_flags: Physics, stated: Physics) -> Physics:
    """What a run says of itself stands in for flags that are not known here."""
    return stated | {setting for setting in of_flags if setting[0] != "flags" or not stated}


def starts_at_random(physics: Physics) -> bool:
    return "delta" in dict(physics)


def depends_on_size(physics: Physics) -> bool:
    """So does a slab's energy, or where a crystal yields; and a file's atoms have no other size."""
    return not dict(physics).keys() <= _ALIKE_AT_ANY_SIZE


def conserves_energy(physics: Physics) -> bool:
    return not dict(physics).keys() & _CHANGING_THE_ENERGY


def initial_kinetic_energy(physics: Physics) -> float:
    return _KINETIC_PER_KELVIN * _number(dict(physics).get("temp", _DEFAULT_KELVIN))


def _physics_of_job(job: Mapping[str, object]) -> Physics:
    """A damaged copy of the default potential must still be held to the bundled figures."""
    values = {(name, _normal_form(value)) for name, value in job.items()}
    return frozenset(values - {("potName", name) for name in _DEFAULTS["potName"]})


def _settings_of_flags(flags: Sequence[str]) -> dict[str, str]:
    names = {*_LONG_NAMES.values(), *_SWITCHES, *_WITHOUT_EFFECT, *_WITHOUT_DEFAULT, *_DEFAULTS}
    short = "".join(key if name in _SWITCHES else f"{key}:" for key, name in _LONG_NAMES.items())
    long = [name if name in _SWITCHES else f"{name}=" for name in names]
    try:
        pairs, _ = getopt.gnu_getopt(list(flags), short, long)
    except getopt.GetoptError:  # a flag that is not known here could do anything
        return {"flags": " ".join(flags)}
    return {_LONG_NAMES.get(flag[1:], flag[2:]): value for flag, value in pairs}


def _settings_of_atoms(source: str, box_height: float) -> dict[str, str]:
    crystal = crystal_of(source)
    if crystal is None:
        return {"structure": source}
    # Nothing names the vacuum: it is what the box has beyond the crystal.
    cell_height = _number(crystal.constant) * (math.sqrt(8 / 3) if crystal.lattice == "hcp" else 1)
    vacuum = box_height - crystal.cells[2] * cell_height
    settings = {"lattice": crystal.lattice, "lat": crystal.constant}
    return settings | ({"vacuum": f"{vacuum:.6g}"} if vacuum > _ROUNDING * box_height else {})


def _settings_of_masses(masses: Iterable[tuple[str, object]]) -> dict[str, str]:
    words = ",".join(f"{element}={_normal_form(mass)}" for element, mass in masses)
    return {"mass": words} if words else {}


def _changes(settings: Mapping[str, object]) -> Physics:
    values = {name: _normal_form(value) for name, value in settings.items()}
    return frozenset(
        (name, value)
        for name, value in values.items()
        if name not in _WITHOUT_EFFECT and value not in _DEFAULTS.get(name, ())
    )


def _normal_form(value: object) -> str:
    """One spelling for each number, and files, which may be a list, without their folders."""
    if math.isnan(_number(value)):
        return ",".join(item.rpartition("/")[2] for item in str(value).split(","))
    return f"{_number(value):.15g}"


def _number(value: object) -> float:
    try:
        return float(str(value))
    except ValueError:
        return math.nan

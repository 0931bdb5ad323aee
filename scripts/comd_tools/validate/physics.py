"""Tells how a run differs from the default EAM run, to which the bundled figures belong."""

import getopt
import re
from collections.abc import Mapping, Sequence

from ..errors import InputError

# Settings that differ from the default, as (long flag, value). Empty for the default run.
Physics = frozenset[tuple[str, str]]

DEFAULT_STEPS = 100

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
    "gpu-aware-mpi", "mpi-self-halo",
}
_WITHOUT_EFFECT = {
    "xproc", "yproc", "zproc", "printRate", "potDir", "skinDistance", "method", "gpuAsync",
    "hilbert", "usePairlist", "ljInterpolation", "backend", "simd", "gpu-aware-mpi",
    "mpi-self-halo", "gpu-shared-memory", "check", "json", "thermo", "dump", "dump-every",
    "checkpoint", "checkpoint-every", "damping", "target-temp",
}
_DEFAULTS = {
    "pair": {"lj"},
    "doeam": {"", "1", "EAM"}, "nSteps": {str(DEFAULT_STEPS)}, "dt": {"1"}, "lat": {"-1", "3.615"},
    "temp": {"600"}, "delta": {"0"}, "potType": {"funcfl"}, "potName": {"Cu_u6.eam"},
    "precision": {"double"}, "convention": {"comd"}, "thermostat": {"none"}, "lattice": {"fcc"},
    "elements": {"Cu"}, "vacuum": {"0"},
}
# How a log gives each setting: in CoMD 1.1's words, then in ours.
_IN_LOG = {
    "doeam": r"doeam: (\d)|Potential +: (EAM|Lennard-Jones),",
    "potName": r"potName: (\S+)|Potential file +: (.+?)(?: \(built in\))?, \S+$",
    "nSteps": r"nSteps: (\S+)|Steps +: (\d+) of",
    "dt": r"Time step: (\S+)|Steps +: \d+ of (\S+) fs",
    "lat": r"Lattice constant: (\S+)|cells of (\S+) Angstroms",
    "temp": r"Initial Temperature: (\S+)|drawn for (\S+) K",
    "delta": r"Initial Delta: (\S+)|Displacements +: up to (\S+)",
    "lattice": r"Taken from +: .* (\w+) cells of",
    "structure": r"Taken from +: (?!.* cells of )(.+)",
    "convention": r"Convention +: (\w+)",
    "thermostat": r"Thermostat +: (.+)",
    "precision": r"Precision +: (\w+)",
}
# fmt: on


def physics_of_flags(flags: Sequence[str]) -> Physics:
    names = {*_LONG_NAMES.values(), *_WITHOUT_EFFECT, *_DEFAULTS}
    short = "".join(key if name in _SWITCHES else f"{key}:" for key, name in _LONG_NAMES.items())
    long = [name if name in _SWITCHES else f"{name}=" for name in names]
    try:
        pairs, _ = getopt.gnu_getopt(list(flags), short, long)
    except getopt.GetoptError:  # a flag that is not known here could do anything
        return frozenset({("flags", " ".join(flags))})
    settings = {_LONG_NAMES.get(flag[1:], flag[2:]): value for flag, value in pairs}
    if settings.keys() & {"nx", "ny", "nz"}:
        raise InputError("the flags after -- must leave the size (-x, -y, -z) alone")
    return _changes(settings)


def physics_of_log(text: str) -> Physics:
    """From the settings that a log echoes; those that it lacks count as the default."""
    matches = {name: re.search(pattern, text, re.M) for name, pattern in _IN_LOG.items()}
    return _changes({name: "".join(match.groups("")) for name, match in matches.items() if match})


def starts_at_random(physics: Physics) -> bool:
    return any(name == "delta" for name, _ in physics)


def _changes(settings: Mapping[str, str]) -> Physics:
    values = {name: _normal_form(value) for name, value in settings.items()}
    return frozenset(
        (name, value)
        for name, value in values.items()
        if name not in _WITHOUT_EFFECT and value not in _DEFAULTS.get(name, ())
    )


def _normal_form(value: str) -> str:
    try:
        return f"{float(value):.15g}"
    except ValueError:
        return value.rpartition("/")[2]

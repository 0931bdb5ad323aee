"""Keywords are the program's long flags. Its own table reads and judges their values."""

import os
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

import numpy as np

from . import _native

Flags = dict[str, list[str]]


class Flag(NamedTuple):
    name: str
    group: str
    takes_value: bool
    repeats: bool


def _plain(name: str) -> str:
    return name.replace("-", "").replace("_", "").lower()


_TABLE = {_plain(row[0]): Flag(*row) for row in _native.flags()}


def _in_groups(*titles: str) -> set[str]:
    return {flag.name for flag in _TABLE.values() if flag.group.startswith(titles)}


POTENTIAL = _in_groups("Potential") | {"precision"}
START = _in_groups("Initial state")
METHOD = _in_groups("Dynamics", "Relaxing") - {"precision", "nSteps", "minimize"}
MACHINE = _in_groups("Machine") - {"task-farm"}
OUTPUT = _in_groups("Output") - {"strict", "expect-checksum", "max-time", "json", "no-yaml"}

TOLERANCES = {"force-tolerance", "stress-tolerance"}
OF_MINIMIZING = TOLERANCES | {"pressure", "couple"}
OF_DYNAMICS = (METHOD - TOLERANCES) | {"temp"}
_REMOVABLE = {"thermostat", "pressure", "strain-rate", "max-move", "freeze"}
_PATHS = {"thermo", "dump", "checkpoint", "restart", "structure"}  # the folder may change
_FILES = {"thermo", "dump", "checkpoint"}


def among(flags: Flags, names: set[str]) -> Flags:
    return {name: values for name, values in flags.items() if name in names}


def without_ended_files(flags: Flags) -> Flags:
    """A file that was given None goes, and with it flags such as dump-every."""
    ended = {name for name in _FILES if flags.get(name) == []}
    return {name: values for name, values in flags.items() if name.split("-")[0] not in ended}


def _text(value: object) -> str:
    if isinstance(value, str | os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return ",".join(f"{key}={_text(item)}" for key, item in value.items())
    if isinstance(value, Iterable):
        return ",".join(map(_text, value))
    if isinstance(value, bool) or (isinstance(value, float) and value.is_integer()):
        return str(int(value))
    return str(value)


def _found(name: str) -> str:
    """Later stages read the file again, perhaps from another folder."""
    for folder in (".", os.environ.get("LAMMPS_POTENTIALS", "/usr/share/lammps/potentials")):
        if (path := Path(folder, name)).exists():
            return str(path.absolute())
    return name


def _potential(value: object, folder_given: bool) -> Flags:
    text = _text(value)
    files = [text] if Path(text).exists() else text.split(",")
    names = files if folder_given else map(_found, files)
    return {"doeam": [""], "potName": [",".join(names)]}


def to_flags(keywords: Mapping[str, object], allowed: set[str], removing: bool = False) -> Flags:
    """None leaves a setting alone or, when `removing`, ends one that can be ended."""
    flags: Flags = {}
    for keyword, given in keywords.items():
        value = given.tolist() if isinstance(given, np.generic | np.ndarray) else given
        if keyword == "potential" and "potName" in allowed:
            if value is not None:
                flags |= _potential(value, "potdir" in map(_plain, keywords))
            continue
        flag = _TABLE.get(_plain(keyword))
        if flag is None:
            close = get_close_matches(keyword, [name.replace("-", "_") for name in allowed], 1)
            raise TypeError(
                f"unknown keyword {keyword!r}" + "".join(f"; try {name!r}" for name in close)
            )
        if flag.name not in allowed:
            raise TypeError(f"the keyword {keyword!r} has no place in this call")
        if value is None:
            if removing and flag.name in _REMOVABLE:
                flags[flag.name] = ["none"]
            elif removing and flag.name in _FILES:
                flags[flag.name] = []
        elif not flag.takes_value:
            if not isinstance(value, bool):
                raise TypeError(f"{keyword} must be True or False, not {value!r}")
            if value:
                flags[flag.name] = [""]
            elif removing and flag.name != "stop-drift":  # which is done, and does not last
                raise TypeError(f"{keyword} cannot be turned off in a call: it stays as it is")
        elif flag.name in _PATHS:
            flags[flag.name] = [str(Path(_text(value)).absolute())]
        elif flag.repeats and isinstance(value, list | tuple):
            flags[flag.name] = [_text(item) for item in value]
        else:
            flags[flag.name] = [_text(value)]
    if "doeam" in flags and "restart" not in flags:
        flags.setdefault("convention", ["lammps"])
    return flags

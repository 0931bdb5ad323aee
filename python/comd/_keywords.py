"""Keywords name the library's settings, which read and judge their own values."""

import os
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

import numpy as np

from . import _native
from ._native import Scope

Given = dict[str, list[object]]
"""The values of each setting, by its long flag."""


class Setting(NamedTuple):
    flag: str
    scope: Scope
    takes_value: bool
    repeats: bool
    can_end: bool
    is_path: bool


def _spelling(name: str) -> str:
    return name.replace("-", "").replace("_", "").lower()


_SETTINGS = {_spelling(row[0]): Setting(*row) for row in _native.flags()}


def _within(*scopes: Scope) -> set[str]:
    return {setting.flag for setting in _SETTINGS.values() if setting.scope in scopes}


OF_A_POTENTIAL = _within(Scope.potential)
OF_A_START = _within(*Scope) - _within(Scope.program)
OF_A_CALL = OF_A_START - _within(Scope.potential, Scope.start)


def _plain(value: object) -> object:
    """As numbers, text, lists and dictionaries."""
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, str | os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    return [_plain(item) for item in value] if isinstance(value, Iterable) else value


def _found(name: str) -> str:
    """A checkpoint names the file, and may be taken up in another folder."""
    for folder in (".", os.environ.get("LAMMPS_POTENTIALS", "/usr/share/lammps/potentials")):
        if (path := Path(folder, name)).exists():
            return str(path.absolute())
    return name


def _potential(value: object, folder_given: bool) -> Given:
    text = ",".join(map(str, value)) if isinstance(value, list) else str(value)
    files = [text] if Path(text).exists() else text.split(",")
    return {"doeam": [True], "potName": [files if folder_given else list(map(_found, files))]}


def _setting(keyword: str, allowed: set[str]) -> Setting:
    setting = _SETTINGS.get(_spelling(keyword))
    if setting is None:
        close = get_close_matches(keyword, [name.replace("-", "_") for name in allowed], 1)
        raise TypeError(f"unknown keyword {keyword!r}" + "".join(f"; try {n!r}" for n in close))
    if setting.flag not in allowed:
        raise TypeError(f"the keyword {keyword!r} has no place in this call")
    return setting


def given_by(keywords: Mapping[str, object], allowed: set[str], ending: bool = False) -> Given:
    """None leaves a setting alone or, when `ending`, ends one that can be ended."""
    given: Given = {}
    for keyword, original in keywords.items():
        value = _plain(original)
        if keyword == "potential" and "potName" in allowed:
            if value is not None:
                given |= _potential(value, "potdir" in map(_spelling, keywords))
            continue
        setting = _setting(keyword, allowed)
        if value is None:
            if ending and setting.can_end:
                given[setting.flag] = [None]
        elif not setting.takes_value:
            if not isinstance(value, bool):
                raise TypeError(f"{keyword} must be True or False, not {value!r}")
            if value:
                given[setting.flag] = [True]
            elif ending and setting.flag != "stop-drift":  # which is done, and does not last
                raise TypeError(f"{keyword} cannot be turned off in a call: it stays as it is")
        elif setting.is_path:
            given[setting.flag] = [str(Path(str(value)).absolute())]
        else:
            given[setting.flag] = value if setting.repeats and isinstance(value, list) else [value]
    if given.keys() & {"doeam", "pair-terms", "zbl"} and "restart" not in given:
        given.setdefault("convention", ["lammps"])
    return given

"""Finds the files that came with the tools, in a checkout or under an installation prefix."""

import shutil
import sys
from pathlib import Path

from .errors import InputError


def _root() -> Path:
    """The folder above scripts/ or bin/."""
    return Path(sys.argv[0]).resolve().parents[1]


def find_program() -> list[str]:
    for candidate in (_root() / "bin" / "CoMD", _root() / "build" / "bin" / "CoMD", "CoMD"):
        if found := shutil.which(str(candidate)):
            return [found]
    raise InputError("cannot find CoMD: build it, put it on PATH or name it with --program")


def find_potentials() -> Path:
    for candidate in (_root() / "share" / "comd" / "pots", _root() / "pots"):
        if candidate.is_dir():
            return candidate
    raise InputError("cannot find the bundled potentials: name their folder with --potentials")

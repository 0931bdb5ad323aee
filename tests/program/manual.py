"""Runs the code blocks of a page of the manual as they stand."""

import os
import re
import subprocess
import sys
from pathlib import Path

from driver import HANG_SECONDS, POTENTIALS, PROGRAM, ROOT, environment, quoted


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def code(text, language):
    """Shell commands get the folder of potentials that the tests use."""
    blocks = "".join(re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL))
    if language != "sh":
        return blocks
    return blocks.replace("/usr/share/lammps/potentials", quoted(POTENTIALS))


def execute(words, folder):
    path = [PROGRAM.parent, ROOT / "scripts", Path(sys.executable).parent, os.environ["PATH"]]
    variables = {"PATH": os.pathsep.join(map(str, path)), "LAMMPS_POTENTIALS": str(POTENTIALS)}
    done = subprocess.run(
        words,
        cwd=folder,
        env=environment() | variables,
        capture_output=True,
        text=True,
        timeout=HANG_SECONDS,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout

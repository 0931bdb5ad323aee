"""A stand-in for the working folder, since every CoMD leaves a YAML report where it runs.

It holds a link to each entry of the real folder, so relative paths and ./pots mean what they did.
"""

import os
import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

_DATED_REPORT = re.compile(r".*\.\d{4}\D\d\d\D\d\d.*\.yaml")
_PATH_TO_PARENT = re.compile(r"^(-\w|[^=]*=)?(?=(\./)*\.\.(/|$))")


@contextmanager
def scratch_folder(parent: Path, inputs: Sequence[Path]) -> Iterator[Path]:
    """The `inputs` are linked too, in place of any entry of the same name."""
    with tempfile.TemporaryDirectory(prefix="scratch-", dir=parent) as name:
        folder = Path(name)
        links = {entry.name: entry.absolute() for entry in [*Path.cwd().iterdir(), *inputs]}
        for link, target in links.items():
            (folder / link).symlink_to(target)
        yield folder
        # Anything else that the run wrote is a file that the user asked for.
        for entry in folder.iterdir():
            if not entry.is_symlink() and not _DATED_REPORT.fullmatch(entry.name):
                shutil.move(entry, Path.cwd() / entry.name)


def anchored(word: str) -> str:
    """Makes a path that starts with `..` absolute, as no link can stand in for the parent."""
    return _PATH_TO_PARENT.sub(lambda match: f"{match[0]}{Path.cwd()}{os.sep}", word)

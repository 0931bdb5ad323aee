"""One run of the CoMD on the PATH, for the benchmark scripts of a checkout."""

import json
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any


def report_of(flags: Sequence[str]) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report.json")
        command = ["CoMD", *flags, "--no-yaml", "--json", str(report)]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return json.loads(report.read_text())


def rate_of(flags: str) -> float:
    """In atom-steps per microsecond."""
    return float(report_of(flags.split())["results"]["atoms_per_us"])

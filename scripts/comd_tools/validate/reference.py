"""The bundled final energies and checksums of the default EAM run."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ..errors import InputError
from ..text_files import read_records, read_text

BUNDLED = Path(__file__).resolve().parents[1] / "reference.csv"

_COLUMNS = ("n", "final_energy", "checksum", "confirmed")
_PREAMBLE = """\
# The end of `CoMD -e -x n -y n -z n`: energy in eV/atom and state checksum.
# Confirmed: CoMD 1.1 printed the same energy, or for n = 49 and 100 its published figure is that.
# Regenerate with `comd-validate reference --sizes 1:100`.
"""


@dataclass(frozen=True)
class Reference:
    energy: float
    checksum: str | None
    confirmed: bool


def read_references() -> dict[int, Reference]:
    records = read_records(BUNDLED, read_text(BUNDLED), _COLUMNS)
    if records is None:
        raise InputError(f"{BUNDLED} lacks the columns {', '.join(_COLUMNS)}")
    return {
        int(record.number("n")): Reference(
            record.number("final_energy"),
            record.cells["checksum"] or None,
            record.cells["confirmed"] == "yes",
        )
        for record in records
    }


def write_references(path: Path, references: Mapping[int, Reference]) -> None:
    lines = [",".join(_COLUMNS)]
    for n, reference in sorted(references.items()):
        confirmed = "yes" if reference.confirmed else "no"
        lines.append(f"{n},{reference.energy:.12f},{reference.checksum or ''},{confirmed}")
    path.write_text(_PREAMBLE + "\n".join(lines) + "\n", encoding="utf-8")

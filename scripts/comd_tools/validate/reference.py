"""The bundled final energies and checksums of the default EAM run."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ..text_files import read_table

BUNDLED = Path(__file__).resolve().parents[1] / "reference.csv"

_COLUMNS = ("n", "final_energy", "checksum", "confirmed", "confirmed_by")
_ALONE = "this program alone"
_PREAMBLE = """\
# The end of `CoMD -e -x n -y n -z n`: energy in eV/atom and state checksum.
# The last column says who else gives the energy to 1e-9. Checksums are this program's own.
#   CoMD 1.1    a run of it, in tests/data/comd-sizes.csv
#   CoMD-CUDA   a user's run of it, in tests/data/p100-sweep.csv
#   published   the figure published for CoMD
#   NumPy       tests/tools/numpy_comd.py, for the sizes that CoMD refuses
# Regenerate with `comd-validate reference --sizes 1:100`.
"""


@dataclass(frozen=True)
class Reference:
    energy: float
    checksum: str | None
    witnesses: tuple[str, ...]  # others who give the same energy


@cache
def read_references() -> dict[int, Reference]:
    return {
        int(record.number("n")): Reference(
            record.number("final_energy"),
            record.cells["checksum"] or None,
            tuple(name for name in record.cells["confirmed_by"].split(" and ") if name != _ALONE),
        )
        for record in read_table(BUNDLED, _COLUMNS)
    }


def write_references(path: Path, references: Mapping[int, Reference]) -> None:
    lines = [",".join(_COLUMNS)]
    for n, reference in sorted(references.items()):
        names = " and ".join(reference.witnesses)
        confirmed = f"yes,{names}" if names else f"no,{_ALONE}"
        lines.append(f"{n},{reference.energy:.12f},{reference.checksum or ''},{confirmed}")
    path.write_text(_PREAMBLE + "\n".join(lines) + "\n", encoding="utf-8")

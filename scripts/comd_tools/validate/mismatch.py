"""Finds the first step, and the atoms, at which two runs part."""

import itertools
from collections.abc import Sequence
from pathlib import Path

from ..errors import RunError
from ..program import Program, Report
from .variants import Variant

_ATOMS_NAMED = 5
_DUMP_FIELDS = {
    "position": slice(1, 4),
    "momentum": slice(4, 7),
    "force": slice(8, 11),
    "energy": slice(11, 12),
}


def first_differing_step(one: Report, other: Report) -> int | None:
    pairs = zip(one.rows, other.rows, strict=False)
    return next(
        (left["step"] for left, right in pairs if left["checksum"] != right["checksum"]), None
    )


def locate(program: Program, flags: Sequence[str], variants: tuple[Variant, Variant]) -> str:
    """Runs both again with a row at every step, then up to the first that differs, with a dump."""
    names = [f"mismatch-{variants[1].name}.{side}" for side in ("expected", "found")]
    try:
        traces = [
            program.any_report(f"{name}.steps", variant.layout, [*flags, *variant.flags, "-n", "1"])
            for name, variant in zip(names, variants, strict=True)
        ]
        step = first_differing_step(*traces)
        if step is None:
            return "it did not recur in a rerun, which points to a race or to the hardware"
        steps = step - traces[0].rows[0]["step"]  # a restart does not begin at zero
        dumps = [program.runner.folder / f"{name}.xyz" for name in names]
        for name, variant, dump in zip(names, variants, dumps, strict=True):
            ending = ["-N", str(steps), "--dump", str(dump)]
            program.any_report(f"{name}.dump", variant.layout, [*flags, *variant.flags, *ending])
        return f"the first differing step is {step}, where {_differing_atoms(*dumps)}"
    except (RunError, OSError, ValueError) as error:
        return f"a rerun to locate it failed: {error}"


def _differing_atoms(one: Path, other: Path) -> str:
    atoms: list[int] = []
    fields: set[str] = set()
    with one.open(encoding="utf-8") as left_lines, other.open(encoding="utf-8") as right_lines:
        # The atoms follow two header lines, in id order.
        pairs = itertools.islice(
            itertools.zip_longest(left_lines, right_lines, fillvalue=""), 2, None
        )
        for atom, (left, right) in enumerate(pairs):
            if left != right and (changed := _differing_fields(left.split(), right.split())):
                atoms.append(atom)
                fields |= changed
    if not atoms:
        return "the dumps of another rerun were equal"
    named = ", ".join(map(str, atoms[:_ATOMS_NAMED])) + (", ..." * (len(atoms) > _ATOMS_NAMED))
    what = ", ".join(name for name in _DUMP_FIELDS if name in fields)
    return f"{len(atoms)} atom(s) differ in {what}: id {named}"


def _differing_fields(left: list[str], right: list[str]) -> set[str]:
    """Compares numbers, not text: -0 equals 0 here, as it does in the checksum."""
    return {
        name
        for name, columns in _DUMP_FIELDS.items()
        if list(map(float, left[columns])) != list(map(float, right[columns]))
    }

"""The bundled energies, and who is said to confirm each."""

import csv

import pytest

from comd_tools.validate.judge import REFERENCE_TOLERANCE
from comd_tools.validate.reference import BUNDLED, read_references, write_references
from numpy_comd import final_energy

PUBLISHED = {49: -3.460530040624, 100: -3.460530062932}


def rows_of(path):
    return csv.DictReader(line for line in path.read_text().splitlines() if line[0] != "#")


def test_the_table_names_exactly_those_who_confirm_each_energy(root):
    comd = [row for row in rows_of(root / "tests/data/comd-sizes.csv") if row["step"] == "100"]
    comd_cuda = rows_of(root / "tests/data/p100-sweep.csv")
    witnesses = {
        "CoMD 1.1": {int(row["args"].split()[2]): float(row["total"]) for row in comd},
        "CoMD-CUDA": {int(row["n"]): float(row["final_energy"]) for row in comd_cuda},
        "published": PUBLISHED,
        "NumPy": {n: final_energy(n, root / "pots/Cu_u6.eam") for n in (1, 2)},
    }
    claims, facts = {}, {}
    for row in rows_of(BUNDLED):
        n, energy = int(row["n"]), float(row["final_energy"])
        names = [
            name
            for name, energies in witnesses.items()
            if abs(energies.get(n, 0) - energy) <= REFERENCE_TOLERANCE
        ]
        claims[n] = row["confirmed"], row["confirmed_by"]
        facts[n] = ("yes", " and ".join(names)) if names else ("no", "this program alone")
    assert claims == facts
    assert [n for n in claims if claims[n][0] == "yes"] == [*range(1, 31), *range(35, 52), 100]


def test_the_numpy_run_gives_the_energy_of_comd(root):
    assert final_energy(3, root / "pots/Cu_u6.eam") == pytest.approx(-3.460529307836, abs=1e-11)


def test_the_table_is_written_as_it_is_read_and_as_the_build_expects(tmp_path):
    write_references(tmp_path / "copy.csv", read_references())
    assert (tmp_path / "copy.csv").read_text() == BUNDLED.read_text()
    assert rows_of(BUNDLED).fieldnames[:4] == ["n", "final_energy", "checksum", "confirmed"]

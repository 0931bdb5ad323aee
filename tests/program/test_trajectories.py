"""--dump, --thermo and the pressure."""

import csv

import numpy as np
import pytest
from driver import cube
from samples import assert_close, read_frames

SMALL = f"-e {cube(3)}"
GIGAPASCALS = 160.2176565  # in one eV/Å³


@pytest.mark.parametrize(
    ("flags", "steps"),
    [("-N 25", [25]), ("-N 25 --dump-every 7", [0, 7, 14, 21, 25]), ("-N 0 --dump-every 7", [0])],
)
def test_frames_come_when_due_and_change_nothing(comd, flags, steps):
    (comd.folder / "out.xyz").write_text("an older and longer file\n" * 10_000)
    run = comd(f"{SMALL} -D 2 {flags} --dump out.xyz")
    frames = read_frames(comd.folder / "out.xyz")
    assert [int(frame.keys["step"]) for frame in frames] == steps
    assert [float(frame.keys["time_fs"]) for frame in frames] == [2 * step for step in steps]
    assert run.rows == comd(f"{SMALL} -D 2 -N {steps[-1]}").rows


def test_the_dump_is_the_same_file_on_any_ranks(comd, backend):
    flags = f"{SMALL} -T 6000 -D 2 --dump-every 50"
    comd(f"{flags} --dump one.xyz")
    comd(f"{flags} --dump four.xyz -i 2 -k 2", backend=backend, ranks=4)
    assert (comd.folder / "four.xyz").read_bytes() == (comd.folder / "one.xyz").read_bytes()


@pytest.mark.parametrize("potential", ["-e", ""])
def test_frames_agree_with_the_rows(comd, backend, potential):
    run = comd(
        f"{potential} {cube(3)} -r 0.1 -N 30 --dump out.xyz --dump-every 10", backend=backend
    )
    for frame, row in zip(read_frames(comd.folder / "out.xyz"), run.rows, strict=True):
        kinetic = (frame["momenta"] ** 2 / frame["masses"][:, None]).sum() / 2
        assert_close(kinetic / frame.atoms, row["kinetic_energy"], 1e-11)
        assert_close(frame.energy / frame.atoms, row["potential_energy"], 1e-11)
        assert_close(frame["energies"].mean(), row["potential_energy"], 1e-11)
        pressure = (2 * kinetic / frame.box.prod() - frame.matrix("stress").trace()) / 3
        assert_close(row["pressure_gpa"], pressure * GIGAPASCALS, 1e-8)
        assert np.all((frame["pos"] >= 0) & (frame["pos"] < frame.box))


def test_pressure_is_the_slope_of_the_energy(comd):
    smaller, middle, larger = (
        comd(f"{cube(4)} -T 0 -N 0 -l {constant}").rows[0] for constant in (3.4999, 3.5, 3.5001)
    )
    volume_change = (3.5001**3 - 3.4999**3) / 4
    slope = (larger["potential_energy"] - smaller["potential_energy"]) / volume_change
    assert middle["pressure_gpa"] == pytest.approx(-slope * GIGAPASCALS, rel=1e-5)


def test_a_run_continues_from_its_dump(comd):
    whole = comd(f"{SMALL} -N 40")
    comd(f"{SMALL} -N 20 --dump out.xyz --dump-every 10")
    rest = comd("-e --structure out.xyz -N 20")
    assert rest.rows[0]["potential_energy"] == whole.rows[2]["potential_energy"]
    assert_close(rest.column("kinetic_energy"), whole.column("kinetic_energy")[2:], 1e-11)


def test_ase_reads_the_dump(comd, ase_io):
    run = comd(f"{SMALL} -N 20 --dump out.xyz --dump-every 10")
    path = comd.folder / "out.xyz"
    for atoms, frame, row in zip(ase_io.read(path, ":"), read_frames(path), run.rows, strict=True):
        assert atoms.get_chemical_formula() == "Cu108"
        assert atoms.pbc.all()
        assert_close(atoms.cell.array, 3 * 3.615 * np.eye(3), 1e-11)
        assert_close(atoms.positions, frame["pos"], 0)
        assert_close(atoms.get_forces(), frame["forces"], 0)
        assert_close(atoms.get_potential_energies(), frame["energies"], 0)
        assert_close(atoms.get_potential_energy() / 108, row["potential_energy"], 1e-11)
        assert_close(atoms.get_kinetic_energy() / 108, row["kinetic_energy"], 1e-11)
        pressure = -atoms.get_stress(include_ideal_gas=True)[:3].mean() * GIGAPASCALS
        assert_close(pressure, row["pressure_gpa"], 1e-8)


def test_thermo_file_holds_the_rows_at_full_precision(comd):
    run = comd(f"{SMALL} -N 25 --thermo rows.csv", ranks=2)
    header, *lines = csv.reader((comd.folder / "rows.csv").read_text().splitlines())
    assert header == [
        "step",
        "time_fs",
        "total_energy",
        "potential_energy",
        "kinetic_energy",
        "temperature",
        "pressure_gpa",
    ]
    assert [[float(word) for word in line] for line in lines] == [
        [row[name] for name in header] for row in run.rows
    ]

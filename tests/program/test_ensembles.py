"""The thermostats and the barostat sample their ensembles."""

import numpy as np
import pytest
from driver import cube, mishin_copper
from samples import BOLTZMANN, assert_close, read_frames

GPA = 160.2176565  # in one eV/Å³


def series(comd, flags, backend="openmp", verdicts=("PASS",)):
    """The thermo columns, without their first twentieth."""
    run = comd(f"{mishin_copper()} {flags} --thermo rows.csv", backend=backend)
    assert run.results["verdict"] in verdicts, run.output
    rows = np.genfromtxt(comd.folder / "rows.csv", delimiter=",", names=True)
    return rows[len(rows) // 20 :]


def test_csvr_conserves_momentum(comd, backend):
    flags = f"-e {cube(3)} --thermostat csvr --target-temp 1500 -N 600 --dump out.xyz"
    run = comd(flags, backend=backend)
    assert run.rows[-1]["temperature"] > 1100
    assert_close(read_frames(comd.folder / "out.xyz")[0]["momenta"].sum(axis=0), 0, 1e-8)


@pytest.mark.long
@pytest.mark.parametrize("thermostat", ["csvr", "langevin"])
def test_the_temperature_follows_a_ramp_and_then_holds(comd, thermostat):
    flags = f"{cube(5)} -T 300 --thermostat {thermostat} --damping 10 --final-temp 900"
    rows = series(comd, f"{flags} --ramp-steps 1000 -N 1500")
    excess = rows["temperature"] / np.minimum(300 + 0.6 * rows["step"], 900) - 1
    assert_close([part.mean() for part in np.array_split(excess, 3)], 0, 0.035)


@pytest.mark.long
@pytest.mark.parametrize(("kelvin", "lammps"), [(300, 3.6319), (1000, 3.6795)])
def test_thermal_expansion_is_that_of_lammps(comd, backend, kelvin, lammps):
    rows = series(
        comd,
        f"{cube(6)} -l {lammps} -T {2 * kelvin} --target-temp {kelvin} --pressure 0"
        " --pressure-damping 400 -D 2 -N 10000 -n 20",
        backend,
    )
    assert_close(rows["lx"].mean() / 6, lammps, 0.0012)


@pytest.mark.long
@pytest.mark.parametrize("flags", ["--thermostat csvr", "--thermostat langevin --couple aniso"])
def test_fluctuations_are_those_of_the_ensemble(comd, flags):
    """Berendsen's schemes get the means right, and both variances far too small."""
    kelvin, degrees = 600, 3 * 32 - (3 if "csvr" in flags else 0)
    job = f"{cube(2)} -T {kelvin} -D 4 -N 150000 -n 25 --damping 50 --pressure-damping 400 {flags}"
    # The errors of so many long steps add up, in so few atoms, to a warning of drift.
    low, high = (
        series(comd, f"{job} --pressure {gpa} --seed {gpa}", verdicts=("PASS", "WARN"))
        for gpa in (1, 2)
    )
    heat = BOLTZMANN * kelvin
    kinetic = 32 * np.concatenate([low["kinetic_energy"], high["kinetic_energy"]])
    assert kinetic.mean() == pytest.approx(degrees / 2 * heat, rel=0.015)
    assert kinetic.var() == pytest.approx(degrees / 2 * heat**2, rel=0.06)
    # In the NPT ensemble, the variance of the volume is -kT·dV/dP.
    softness = (low["volume"].mean() - high["volume"].mean()) * GPA
    variance = (low["volume"].var() + high["volume"].var()) / 2
    assert variance == pytest.approx(heat * softness, rel=0.1)

import math

import numpy as np
import pytest
from driver import cube

LANGEVIN = "-e --thermostat langevin"


@pytest.mark.long
def test_kinetic_energy_has_the_canonical_mean_and_variance(comd, backend):
    flags = f"{LANGEVIN} {cube(2)} -T 300 --target-temp 900 --damping 40 -D 2 -N 41000 -n 20"
    run = comd(flags, backend=backend)
    assert run.results["verdict"] == "PASS"  # the thermostat's work is not drift
    temperatures = np.array(run.column("temperature")[50:])
    # With some 1,000 independent samples, each bound is four standard errors.
    assert temperatures.mean() == pytest.approx(900, rel=0.02)
    assert temperatures.var() == pytest.approx(900**2 * 2 / (3 * 32), rel=0.18)


@pytest.mark.parametrize("damping", [100, 400])
def test_damping_is_the_relaxation_time_of_a_velocity(comd, damping):
    gas = f"{cube(3)} -l 20"
    run = comd(f"{LANGEVIN} {gas} -T 600 --target-temp 0 --damping {damping} -N 100")
    assert run.rows[-1]["temperature"] == pytest.approx(600 * math.exp(-200 / damping), rel=0.02)


def test_the_target_is_the_initial_temperature_by_default(comd):
    flags = f"{LANGEVIN} {cube(3)} -T 450 -N 10"
    assert comd(flags).rows == comd(f"{flags} --target-temp 450 --damping 100").rows


def test_the_noise_does_not_depend_on_ranks_or_rows(comd, backend):
    flags = f"{LANGEVIN} {cube(4)} -T 4000 -D 2 -N 200"
    run = comd(f"{flags} -n 7 -j 3", backend=backend, ranks=3, threads=2)
    assert run.results["migrations"] > 0
    assert run.checksum == comd(flags).checksum


def test_drift_is_still_seen(comd):
    [reason] = comd(f"{LANGEVIN} {cube(4)} -D 20 --damping 2000").results["reasons"]
    assert "drifted" in reason


def test_a_structure_with_velocities_needs_a_target(comd):
    comd(f"-e {cube(3)} -T 3000 -N 0 --dump hot.xyz")
    assert "--target-temp" in comd.refusal(f"{LANGEVIN} --structure hot.xyz")

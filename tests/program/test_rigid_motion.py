"""A sample that drifts or spins as a whole is neither diffusing nor warm."""

import numpy as np
import pytest
from driver import cube, fault_file, mishin_copper
from samples import AMU, BOLTZMANN, assert_close, read_frames

KICKED = f"-e --convention lammps {cube(3)} -T 900 --thermostat langevin -N 50 --checkpoint state"


def last_frame(comd):
    return read_frames(comd.folder / "end.xyz")[-1]


def rigid_motion(frame):
    """The momentum, and the angular momentum about the centre of mass."""
    arms = frame["pos"] - np.average(frame["pos"], 0, frame["masses"])
    return frame["momenta"].sum(0), np.cross(arms, frame["momenta"]).sum(0)


@pytest.mark.long
def test_a_solid_that_drifts_does_not_diffuse(comd, backend):
    heat = "-l 3.65 -T 0 --thermostat langevin --target-temp 600 -D 4 -N 500 --checkpoint cu"
    comd(f"{mishin_copper()} {cube(4)} {heat}", backend=backend)
    run = comd("--restart cu --thermostat csvr --msd -N 5000 -n 100", backend=backend)
    assert np.mean(run.column("msd_Cu")[10:]) == pytest.approx(0.08, abs=0.015)
    assert run.results["verdict"] == "PASS"


def test_held_atoms_mark_the_frame_of_rest(comd):
    flags = f"-e {cube(2)} --periodic none --freeze 'z<2' --msd -N 100 --dump-columns unwrapped"
    run = comd(f"{flags} --dump end.xyz --dump-every 100")
    first, last = read_frames(comd.folder / "end.xyz")
    assert_close(run.rows[-1]["msd_Cu"], ((last["pos"] - first["pos"]) ** 2).sum(1).mean(), 1e-9)


def test_a_spin_is_named_and_can_be_stopped(comd, backend):
    flags = f"{mishin_copper()} {fault_file('cluster.xyz')} -T 300 --thermostat csvr -D 4 --msd"
    spinning = comd(f"{flags} -N 5000 -n 100", backend=backend)
    assert spinning.rows[-1]["msd_Cu"] > 10
    [reason] = spinning.results["reasons"]
    assert "rigid turn" in reason
    assert "--stop-drift" in reason
    still = comd(f"{flags} -N 5000 -n 100 --stop-drift", backend=backend)
    assert (still.results["verdict"], still.rows[-1]["msd_Cu"] < 0.1) == ("PASS", True)


@pytest.mark.parametrize(("periodic", "free"), [("none", "xyz"), ("y", "y"), ("xy", "")])
def test_only_the_spin_that_the_box_leaves_free_is_stopped(comd, backend, periodic, free):
    comd(f"{KICKED} --periodic {periodic}")
    comd("--restart state -N 0 --dump before.xyz")
    comd("--restart state -N 0 --stop-drift --dump end.xyz", backend=backend)
    drift, spin = rigid_motion(read_frames(comd.folder / "before.xyz")[0])
    assert min(abs(drift).min(), abs(spin).min()) > 0.1
    drift, left = rigid_motion(last_frame(comd))
    assert_close(drift, 0, 1e-6)
    assert [abs(part) < 1e-5 for part in left] == [axis in free for axis in "xyz"]


def test_stopping_the_drift_gives_the_same_bits_everywhere(comd, backend):
    comd(f"{KICKED} --periodic none --msd")
    flags = "--restart state --stop-drift --thermostat csvr"
    whole = comd(f"{flags} -N 40")
    assert comd(f"{flags} -N 40", backend=backend, ranks=3).rows == whole.rows
    comd(f"{flags} -N 17 --checkpoint part", backend=backend, threads=2)
    assert comd("--restart part -N 23").rows[-1] == whole.rows[-1]


def test_drawn_velocities_keep_their_temperature(comd):
    run = comd(f"-e {cube(2)} --periodic none -T 300 --stop-drift -N 0")
    assert run.rows[0]["temperature"] == pytest.approx(300)


def test_csvr_holds_four_atoms_at_their_temperature(comd, backend):
    flags = f"{mishin_copper()} {cube(1)} -T 50 --thermostat csvr -D 4 -N 40000"
    assert np.mean(comd(flags, backend=backend).column("temperature")) == pytest.approx(50, abs=2)


def test_under_csvr_a_drift_is_no_heat(comd):
    comd(KICKED)
    run = comd("--restart state --thermostat csvr -N 0 --dump end.xyz")
    velocities = last_frame(comd).velocities()
    twice_kinetic = 63.55 * AMU * ((velocities - velocities.mean(0)) ** 2).sum()
    assert_close(run.rows[0]["temperature"], twice_kinetic / ((3 * 108 - 3) * BOLTZMANN), 1e-3)

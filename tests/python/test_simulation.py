import resource
import shutil
import subprocess
import sys
from pathlib import Path

import ase.io
import numpy as np
import pytest
from ase import Atoms
from ase.build import bulk, fcc111
from ase.constraints import FixAtoms, FixBondLength, FixCartesian, FixScaled
from driver import DATA, environment, mishin_copper
from numpy.testing import assert_allclose, assert_array_equal

import comd

MISHIN = "Cu_mishin1.eam.alloy"
CRYSTAL = {"potential": MISHIN, "nx": 4, "ny": 4, "nz": 4}
FLAGS = f"{mishin_copper()} -x 4 -y 4 -z 4"

pytestmark = pytest.mark.filterwarnings("error::comd.SimulationWarning")


def copper(cells=3):
    return bulk("Cu", "fcc", a=3.625, cubic=True).repeat(cells)


@pytest.mark.parametrize(
    ("keywords", "flags"),
    [
        ({}, ""),
        (
            {"thermostat": "langevin", "damping": 50, "dt": 2},
            "--thermostat langevin --damping 50 -D 2",
        ),
        ({"pressure": 1, "couple": ["x", "y"]}, "--pressure 1 --couple x,y"),
        (
            {"strain_rate": {"z": 0.1}, "freeze": ["z<1", "x<1"]},
            "--strain-rate z=0.1 --freeze z<1 --freeze x<1",
        ),
        (
            {"thermostat": "csvr", "final_temp": 100, "ramp_steps": 50},
            "--thermostat csvr --final-temp 100 --ramp-steps 50",
        ),
    ],
)
def test_the_programs_checksum_however_the_job_is_cut(program, backend, keywords, flags):
    expected = program(f"{FLAGS} -T 900 -N 60 {flags}")
    whole = comd.Simulation(**CRYSTAL, temp=900, backend=backend, **keywords)
    rows = whole.run(60)
    assert (whole.checksum, whole.backend) == (expected.checksum, backend)
    assert {name: column.tolist() for name, column in rows.items()} == {
        name: expected.column(name)
        for name in expected.rows[0]
        if name not in ("atoms", "checksum")
    }

    cut = comd.Simulation(**CRYSTAL, temp=900, backend=backend)
    assert len(cut.atoms) == 256
    cut.run(7, **keywords)
    assert cut.run(20, **keywords)["step"].tolist() == [7, 10, 20, 27]
    cut.run(10, print_rate=3, **keywords)  # which is a new stage
    cut.run(23)
    assert (cut.step, cut.checksum) == (60, expected.checksum)


def test_stages_are_restarts(program, backend):
    atoms = copper()
    del atoms[0]
    ase.io.write("in.xyz", atoms)
    run = comd.Simulation(atoms, potential=MISHIN, temp=900, backend=backend)
    run.minimize(pressure=0)
    assert run.converged
    first = program(f"{mishin_copper()} --structure in.xyz --minimize --pressure 0 --checkpoint a")
    assert run.checksum == first.checksum
    run.run(50, thermostat="csvr", pressure=0)
    assert (
        run.checksum
        == program(
            "--restart a -T 900 --thermostat csvr --pressure 0 -N 50 --checkpoint b"
        ).checksum
    )
    run.save("state")
    run.run(30, thermostat=None)
    assert run.checksum == program("--restart state --thermostat none -N 30").checksum
    resumed = comd.Simulation(restart="b", backend=backend)
    resumed.run(30, thermostat="none")
    assert resumed.checksum == run.checksum


def test_a_later_thermostat_holds_the_first_temperature():
    run = comd.Simulation(**CRYSTAL, temp=900)
    run.run(100)
    assert run.run(400, thermostat="csvr", damping=10)["temperature"][10:].mean() == pytest.approx(
        900, rel=0.05
    )


def test_a_new_temp_is_the_thermostats_new_target():
    run = comd.Simulation(**CRYSTAL, temp=300, thermostat="csvr", damping=10)
    for kelvin in (300, 900):
        assert run.run(400, temp=kelvin)["temperature"][10:].mean() == pytest.approx(
            kelvin, rel=0.05
        )


def test_run_takes_time_steps_from_a_minimisations_checkpoint(program):
    run = comd.Simulation(**CRYSTAL, seed=1)
    run.minimize()
    run.save("relaxed")
    assert comd.Simulation(restart="relaxed").run(10)["time_fs"][-1] == 10


def test_freeze_goes_by_the_positions_that_are_shown():
    run = comd.Simulation(copper(), potential=MISHIN)
    run.run(50)
    assert run.atoms.positions[:, 2].min() < 0
    run.run(1, freeze="z<1")
    assert len(run.atoms.constraints[0].index) == 18


def test_assigned_atoms_without_momenta_get_the_first_temperature():
    run = comd.Simulation(copper(), potential="CuNi.eam.alloy", temp=300)
    run.atoms = copper(2)
    assert run.run(1)["temperature"][0] == pytest.approx(300)
    atoms = run.atoms
    atoms.symbols[:4] = "Ni"
    run.atoms = atoms
    run.run(1)
    assert run.atoms.get_chemical_formula() == "Cu28Ni4"


def test_funcfl_files_are_mixed():
    both = ["Cu_u3.eam", "Ni_u3.eam"]
    runs = [comd.Simulation(copper(), potential=files) for files in (both, ",".join(both))]
    assert runs[0].checksum == runs[1].checksum


def test_a_dump_stays_where_it_began_until_it_is_ended(program, monkeypatch):
    run = comd.Simulation(**CRYSTAL, dump="frames.xyz", dump_every=10)
    run.run(10)
    (program.folder / "other").mkdir()
    monkeypatch.chdir("other")
    run.run(10)
    run.run(10, dump=None)
    run.run(10, print_rate=5)
    assert len(ase.io.read("../frames.xyz", ":")) == 3
    assert not list((program.folder / "other").iterdir())


def test_atoms_come_back_where_they_were(alloy, backend):
    alloy.set_momenta(np.random.default_rng(1).normal(size=(len(alloy), 3)))
    back = comd.Simulation(alloy, potential="CuNi.eam.alloy", backend=backend).atoms
    assert_array_equal(back.symbols, alloy.symbols)
    for name in ("positions", "momenta"):
        assert_allclose(back.arrays[name], alloy.arrays[name], atol=1e-10)
    assert_allclose(back.cell, alloy.cell, atol=1e-10)


def test_atoms_can_be_changed_between_calls(backend):
    run, untouched = (
        comd.Simulation(**CRYSTAL, thermostat="langevin", backend=backend) for _ in "ab"
    )
    untouched.run(40)
    run.run(20)
    run.atoms = run.atoms
    run.run(20)
    assert run.checksum == untouched.checksum

    atoms = run.atoms
    del atoms[3]
    atoms.set_momenta(2 * atoms.get_momenta())
    run.atoms = atoms
    rows = run.run(10)
    assert rows["step"][0] == 40
    assert 255 * rows["kinetic_energy"][0] == pytest.approx(atoms.get_kinetic_energy())


def test_momenta_that_are_set_after_a_minimisation_are_kept():
    run = comd.Simulation(copper(), potential=MISHIN, temp=900, delta=0.1)
    run.minimize()
    atoms = run.atoms
    assert not atoms.get_momenta().any()
    atoms.set_momenta(np.random.default_rng(1).normal(size=(len(atoms), 3)))
    run.atoms = atoms
    assert len(atoms) * run.run(1)["kinetic_energy"][0] == pytest.approx(atoms.get_kinetic_energy())


def test_constraints_hold_atoms(backend):
    atoms = copper()
    atoms.set_constraint([FixAtoms([0, 1]), FixCartesian([2], [True, False, True])])
    run = comd.Simulation(atoms, potential=MISHIN, backend=backend)
    run.run(20)
    run.atoms = run.atoms
    run.run(20)
    moved = abs(run.atoms.positions - atoms.positions) > 1e-9
    assert moved[:4].tolist() == [[False] * 3, [False] * 3, [False, True, False], [True] * 3]
    atoms.set_constraint(FixBondLength(0, 1))
    with pytest.raises(comd.InputError, match="FixBondLength"):
        comd.Simulation(atoms, potential=MISHIN)


def test_files_go_on_from_stage_to_stage(program):
    run = comd.Simulation(**CRYSTAL, thermo="rows.csv", dump="frames.xyz", dump_every=10)
    run.run(20)
    run.run(20, thermostat="csvr", target_temp=300)
    assert [frame.info["step"] for frame in ase.io.read("frames.xyz", ":")] == [0, 10, 20, 30, 40]
    assert np.genfromtxt("rows.csv", delimiter=",", names=True)["step"].tolist() == [
        0,
        10,
        20,
        30,
        40,
    ]


@pytest.mark.parametrize(
    ("keywords", "error", "reason"),
    [
        ({"potential": "absent.eam"}, comd.InputError, "absent.eam"),
        ({"potential": "Ni_u3.eam"}, comd.InputError, "the element Cu is not in the potential"),
        ({"potential": MISHIN, "temp": -1}, comd.InputError, "--temp"),
        ({"potential": MISHIN, "nx": 3}, comd.InputError, "nx cannot be combined with atoms"),
        ({"potential": MISHIN, "thermostats": "csvr"}, TypeError, "try 'thermostat'"),
        ({"potential": MISHIN, "screen": True}, TypeError, "no place"),
        ({"potential": MISHIN, "msd": "no"}, TypeError, "True or False"),
    ],
)
def test_bad_input_is_refused(keywords, error, reason):
    with pytest.raises(error, match=reason):
        comd.Simulation(copper(), **keywords)


def test_a_refused_call_changes_nothing():
    run, untouched = (comd.Simulation(**CRYSTAL, pressure=0) for _ in "ab")
    untouched.run(30)
    run.run(13)
    with pytest.raises(comd.InputError, match="cannot be combined"):
        run.minimize(dt=2)
    with pytest.raises(comd.InputError, match="atom 1 overlaps atom 0"):
        run.atoms = Atoms("Cu2", cell=[9, 9, 9], pbc=True)
    run.run(17)
    assert run.checksum == untouched.checksum


def test_a_failed_check_raises_and_goes_on_raising(backend):
    run = comd.Simulation(**CRYSTAL, temp=9000, dt=60, backend=backend)
    for call in (lambda: run.run(100), lambda: run.checksum, lambda: run.save("never")):
        with pytest.raises(comd.CheckFailed, match="step"):
            call()


def test_a_warning_is_given_once():
    run = comd.Simulation(**CRYSTAL, delta=0.2)
    with pytest.warns(comd.SimulationWarning, match="converge"):
        run.minimize(2)
    assert not run.converged
    run.minimize()
    assert run.converged


def python(script, folder, launcher=(), threads=1):
    done = subprocess.run(
        [*launcher, sys.executable, "-c", f"import comd; CRYSTAL = {CRYSTAL}\n{script}"],
        cwd=folder,
        env=environment(threads),
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 0, done.stderr
    return done


def test_ctrl_c_stops_a_run_that_can_then_go_on(tmp_path, backend):
    """The timer's thread only gets to run if the GIL is free. The process is a new one, because
    OVITO, which other tests load, puts in a signal handler of its own."""
    script = f"""
import os, signal, threading
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts without it
run, untouched = (comd.Simulation(**CRYSTAL, backend={backend!r}) for _ in "ab")
run.run(1)
try:
    threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
    run.run(10**9)
except KeyboardInterrupt:
    run.run(5)
    untouched.run(run.step)
    print(run.checksum, untouched.checksum)
"""
    stopped, unbroken = python(script, tmp_path).stdout.split()
    assert stopped == unbroken


def test_it_prints_only_progress_and_leaves_no_files(tmp_path):
    done = python("run = comd.Simulation(**CRYSTAL); run.run(20); run.minimize()", tmp_path)
    assert (done.stdout, done.stderr, list(tmp_path.iterdir())) == ("", "", [])
    script = "comd._progress.Progress.QUIET_SECONDS = 0; comd.Simulation(**CRYSTAL).run(10_000)"
    assert "of 10,000, about" in python(script, tmp_path).stderr


def test_it_runs_across_a_communicator(tmp_path, backend):
    pytest.importorskip("mpi4py")
    script = f"""
from ase.build import bulk
atoms = bulk("Cu", cubic=True).repeat(4)
run = comd.Simulation(atoms, potential={MISHIN!r}, comm=comm, backend={backend!r})
run.run(30, msd=True)
run.atoms = run.atoms[1:]
run.minimize(pressure=0)
found = run.checksum, len(run.atoms)
if comm is None or comm.rank == 1:
    print(found)
"""
    alone = python(f"comm = None{script}", tmp_path).stdout
    group = "from mpi4py import MPI; world = MPI.COMM_WORLD; comm = world.Split(world.rank // 2)"
    assert python(group + script, tmp_path, ["mpirun", "-np", "3"]).stdout == alone


@pytest.mark.parametrize("keyword", ["thermo", "dump"])
def test_a_failed_write_raises_and_the_run_goes_on(keyword):
    run, untouched = comd.Simulation(**CRYSTAL), comd.Simulation(**CRYSTAL)
    with pytest.raises(OSError, match="No space left"):
        run.run(20, **{keyword: "/dev/full"})
    run.run(10, **{keyword: None})
    untouched.run(30)
    assert run.checksum == untouched.checksum


def test_so_does_a_checkpoint_that_cannot_be_saved(tmp_path):
    folder = tmp_path / "gone"
    folder.mkdir()
    run = comd.Simulation(**CRYSTAL, checkpoint=folder / "state")
    run.run(1)
    shutil.rmtree(folder)
    with pytest.raises(comd.WriteFailed, match="step 3 was not saved"):
        run.run(2)
    with pytest.raises(comd.WriteFailed):
        run.save(folder / "state")


def test_paused_files_go_on(program):
    files = {"thermo": "rows.csv", "dump": "path.xyz", "dump_every": 10}
    run = comd.Simulation(**CRYSTAL)
    run.run(10, **files)
    run.run(20, thermo=None, dump=None)
    run.run(10, thermo="other.csv")
    run.run(10, thermo="rows.csv", dump="path.xyz")
    assert np.genfromtxt("rows.csv", delimiter=",", names=True)["step"].tolist() == [0, 10, 40, 50]
    assert [frame.info["step"] for frame in ase.io.read("path.xyz", ":")] == [0, 10, 40, 50]


def test_they_do_so_after_a_restart_too(program):
    files = {"thermo": "rows.csv", "dump": "path.xyz", "dump_every": 10}
    comd.Simulation(**CRYSTAL, checkpoint="state").run(10, **files)
    run = comd.Simulation(restart="state")
    run.run(20)
    run.run(10, **files)
    assert np.genfromtxt("rows.csv", delimiter=",", names=True)["step"].tolist() == [0, 10, 30, 40]
    assert [frame.info["step"] for frame in ase.io.read("path.xyz", ":")] == [0, 10, 30, 40]


@pytest.mark.parametrize("name", ["path.xyz", "path.xyz.gz", "path.lammpstrj"])
def test_a_dump_that_was_torn_goes_on_from_its_last_whole_frame(program, name):
    run = comd.Simulation(**CRYSTAL, dump=name, dump_every=10)
    run.run(10)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (Path(name).stat().st_size + 5000, limits[1]))
    try:
        with pytest.raises(comd.WriteFailed):
            run.run(20)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    with pytest.warns(comd.SimulationWarning, match="is now in"):
        run.run(10, dump=name)
    assert len(ase.io.read(name, ":")) == 4  # steps 0, 10, 30 and 40


def test_temp_takes_the_target_back_whatever_else_is_given():
    runs = [comd.Simulation(**CRYSTAL, temp=300, thermostat="csvr") for _ in "ab"]
    for run, more in zip(runs, [{}, {"stress": True}], strict=True):
        run.run(10, target_temp=900)
        run.run(20, temp=300, **more)
    assert runs[0].checksum == runs[1].checksum


@pytest.mark.parametrize(
    ("keyword", "flag"), [("restart", "--checkpoint"), ("structure", "--dump")]
)
def test_a_file_is_read_when_it_is_given(program, keyword, flag):
    program(f"{FLAGS} -N 10 {flag} start")
    late, prompt = (comd.Simulation(potential=MISHIN, **{keyword: "start"}) for _ in "ab")
    prompt.run(5, dt=2)
    program(f"{FLAGS} -N 20 {flag} start")
    late.run(5, dt=2)
    assert late.checksum == prompt.checksum


def test_an_unchanged_temp_draws_nothing():
    cut, whole = (comd.Simulation(**CRYSTAL, temp=900) for _ in "ab")
    cut.run(10)
    cut.run(10, temp=900)
    cut.run(10, temp=900, print_rate=3)
    cut.run(10, temp=900.0, print_rate=4)
    whole.run(40)
    assert cut.checksum == whole.checksum
    assert cut.run(0, temp=300)["temperature"][0] == pytest.approx(300)


def test_a_repeated_sample_has_not_exploded(backend):
    run = comd.Simulation(copper(), potential=MISHIN, temp=300, pressure=0, backend=backend)
    small = run.run(40)["volume"][-1]
    run.atoms = run.atoms.repeat(2)
    assert run.run(100)["volume"][-1] == pytest.approx(8 * small, rel=0.01)


def test_stop_drift_acts_in_each_call_that_has_it():
    run = comd.Simulation(**CRYSTAL, thermostat="langevin")
    for _ in range(2):
        run.run(20)
        assert abs(run.atoms.get_momenta().sum(0)).max() > 0.1
        run.run(0, stop_drift=True)
        assert_allclose(run.atoms.get_momenta().sum(0), 0, atol=1e-6)


def test_fixscaled_holds_atoms_along_cartesian_axes(backend):
    slab = ase.io.read(DATA / "faults/POSCAR_selective")
    run = comd.Simulation(slab, potential="Cu_u3.eam", backend=backend)
    assert run.minimize()["potential_energy"][-1] == pytest.approx(-3.27742516, abs=1e-8)  # LAMMPS
    slanted = bulk("Cu").repeat(3)
    slanted.set_constraint(FixScaled([0], [True, True, False]))
    with pytest.raises(comd.InputError, match="slanted"):
        comd.Simulation(slanted, potential=MISHIN)


@pytest.mark.parametrize("angle", [0, 20])
def test_a_slab_with_slanted_edges_can_be_held_in_its_plane(angle):
    slab = fcc111("Cu", (2, 2, 4), vacuum=6, periodic=True)
    slab.rotate(angle, "z", rotate_cell=True)
    slab.rattle(0.05)
    slab.set_constraint(FixScaled(range(16), [True, True, False]))
    run = comd.Simulation(slab, potential=MISHIN)
    run.minimize()
    moved = abs(run.atoms.positions - slab.positions).max(0)
    assert moved[:2].max() < 1e-9 < 0.01 < moved[2]
    assert run.atoms.constraints[0].mask.tolist() == [True, True, False]

"""Every method gives one checksum anywhere and across a restart; stages follow each other."""

import pytest
from driver import cube, fault_file, mishin_copper
from samples import assert_close

CRYSTAL = f"-e --convention lammps {cube(4)} -r 0.1"
HOT = f"{CRYSTAL} -T 3000 -D 2"
METHODS = {
    "csvr": f"{HOT} --thermostat csvr --final-temp 500 --ramp-steps 45",
    "langevin ramp": f"{HOT} --thermostat langevin --final-temp 500 --ramp-steps 45",
    "iso": f"{HOT} --pressure 3",
    "tri": f"{HOT} --pressure 0 --couple tri --pressure-damping 100 --precision mixed",
    "tension": f"{HOT} --strain-rate z=0.5 --pressure 0 --thermostat langevin",
    "shear": f"{HOT} --strain-rate xy=9,yz=-3 --thermostat csvr",
    "slab": f"{HOT} --periodic xy --freeze 'z<3' --pressure 0 --couple x,y",
    "max move": f"{HOT} --max-move 0.01",
    "minimize": f"{CRYSTAL} -r 0.6 --periodic none --minimize --force-tolerance 1e-9",
    "relax": f"{CRYSTAL} -r 0.6 --periodic xy --minimize --pressure 2 --couple tri"
    " --force-tolerance 1e-6 --precision mixed",
}


@pytest.mark.long
@pytest.mark.parametrize("method", METHODS)
def test_one_checksum_on_any_ranks_and_across_a_restart(comd, backend, method):
    flags = METHODS[method]
    whole = comd(f"{flags} -N 60 -n 1")
    assert whole.rows[-1]["step"] == 60
    run = comd(f"{flags} -N 60 -n 20 -S 0.05", backend=backend, ranks=4)
    assert run.rows == whole.rows[::20]
    comd(f"{flags} -N 23 --checkpoint state", backend=backend, ranks=3)
    rest = comd("--restart state -N 37", backend=backend, ranks=2)
    assert rest.rows == [whole.rows[23], *whole.rows[30::10]]


@pytest.mark.parametrize("method", METHODS)
def test_one_checksum_on_a_lone_rank(comd, backend, method):
    flags = f"{METHODS[method]} -N 100 -n 100"
    assert comd(f"{flags} --check full", backend=backend, threads=2).rows == comd(flags).rows


def test_a_ramp_as_long_as_its_first_job_is_held_after_it(comd):
    flags = f"{HOT} --thermostat csvr --final-temp 500"
    comd(f"{flags} -N 31 --checkpoint state")
    assert comd("--restart state -N 29").checksum == comd(f"{flags} --ramp-steps 31 -N 60").checksum


def test_relax_heat_and_pull(comd, backend):
    def stage(flags):
        run = comd(f"{flags} --checkpoint state", backend=backend)
        assert run.results["verdict"] == "PASS"
        return run

    cold = stage(f"{mishin_copper()} {cube(4)} -l 3.7 --minimize --pressure 0").rows[-1]
    warm = stage("--restart state --pressure 0 -T 600 -N 200")
    assert warm.rows[0]["lx"] == cold["lx"]
    assert warm.rows[0]["temperature"] == pytest.approx(600 * 256 / 255)  # csvr counts 3N - 3
    assert warm.rows[-1]["lx"] > cold["lx"]
    pulled = stage("--restart state --strain-rate z=0.1 -N 200")
    assert pulled.rows[0] == warm.rows[-1]
    assert_close(pulled.rows[-1]["lz"] / pulled.rows[0]["lz"], 1.02, 1e-11)
    assert pulled.rows[-1]["lx"] != pulled.rows[0]["lx"]
    quenched = stage("--restart state --minimize")
    assert quenched.rows[-1]["lz"] == pulled.rows[-1]["lz"]
    assert quenched.rows[-1]["pzz"] < -1


def test_a_shear_has_no_limit(comd, backend):
    flags = f"{mishin_copper()} {cube(3)} --thermostat csvr --strain-rate xy=2 -D 2 -N 1500 -n 500"
    run = comd(flags, backend=backend)
    assert run.results["verdict"] == "PASS"
    last = run.rows[-1]
    assert_close([last["xy"] / last["ly"], last["volume"]], [6, run.rows[0]["volume"]], 1e-9)


@pytest.mark.parametrize(
    ("flags", "reason"),
    [
        ("--pressure -40 --pressure-damping 50", "the box has exploded"),
        ("--strain-rate z=-1 --thermostat langevin --damping 10", "the box has collapsed"),
    ],
)
def test_a_lost_box_fails_and_says_so(comd, backend, flags, reason):
    run = comd.attempt(f"{mishin_copper()} {cube(3)} -N 3000 {flags}", backend=backend)
    assert (run.status, run.results["verdict"]) == (1, "FAIL")
    assert reason in run.results["reasons"][0]


@pytest.mark.parametrize(
    ("flags", "reason"),
    [
        ("--minimize --thermostat csvr", "--thermostat cannot be combined with --minimize"),
        ("--minimize --strain-rate z=1", "--strain-rate cannot be combined with --minimize"),
        ("--force-tolerance 1", "--force-tolerance needs --minimize"),
        ("--couple tri", "--couple needs --pressure"),
        ("--pressure 0 --thermostat none", "needs a thermostat"),
        ("--pressure 0 --pressure-damping 2", "at least ten time steps"),
        ("--pressure 0 --periodic none", "every axis is open or strained"),
        ("--pressure 0 --periodic xy --couple z", "z is open"),
        ("--pressure 0 --strain-rate z=1 --couple y,z", "z is strained"),
        ("--periodic xy --strain-rate xz=1", "the box is open there"),
        ("--final-temp 900", "--final-temp needs --thermostat"),
        ("--thermostat csvr --ramp-steps 5", "--ramp-steps needs --final-temp"),
        ("--thermostat csvr -T 0 --target-temp 300", "the atoms are at rest"),
        ("--freeze 'z<-5'", "z<-5"),
    ],
)
def test_what_makes_no_sense_is_refused(comd, flags, reason):
    assert reason in comd.refusal(f"-e {cube(3)} {flags}")


@pytest.mark.parametrize(("precision", "within"), [("double", 0.01), ("mixed", 0.05)])
def test_two_atoms_bounce_head_on(comd, backend, precision, within):
    flags = f"-e --convention lammps {fault_file('head_on.data')} --precision {precision} -n 50"
    run = comd(f"{flags} --max-move 0.002 -D 0.002 -N 4000", backend=backend)
    assert min(run.column("kinetic_energy")) < 2000
    assert_close(run.rows[-1]["kinetic_energy"], 2500, 0.1)
    assert_close(run.rows[-1]["total_energy"], 2499.999, within)
    failed = comd.attempt(f"{flags} -D 0.002 -N 4000", backend=backend)
    assert failed.status == 1
    assert "--max-move" in failed.results["reasons"][0]

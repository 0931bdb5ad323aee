"""A barostat holds the pressure that was asked for, or says that it has missed it."""

import numpy as np
import pytest
from driver import DATA, cube, mishin_copper, quoted

SMALL = f"-e --convention lammps {cube(3)} -T 300"
PULL = "--strain-rate z=0.02"


def damping(run):
    return run.report["options"]["pressure_damping_fs"]


def warm_copper(comd, backend):
    flags = "-x 5 -y 5 -z 8 -T 300 --pressure 0 --couple aniso -D 4 -N 500 --checkpoint warm"
    comd(f"{mishin_copper()} {flags}", backend=backend)


@pytest.mark.long
def test_a_tensile_test_is_uniaxial(comd, backend):
    warm_copper(comd, backend)
    run = comd(f"--restart warm {PULL} -N 1500", backend=backend)
    assert run.results["verdict"] == "PASS"
    assert abs(np.mean(run.column("pxx"))) < 0.1
    assert abs(np.mean(run.column("pyy"))) < 0.1
    strain = np.array(run.column("lz")) / run.rows[0]["lz"] - 1
    stress = -np.array(run.column("pzz"))
    modulus = np.polyfit(strain[strain < 0.02], stress[strain < 0.02], 1)[0]
    assert modulus == pytest.approx(70, abs=7)  # LAMMPS


@pytest.mark.long
def test_a_barostat_that_lags_is_a_warning(comd, backend):
    warm_copper(comd, backend)
    run = comd(f"--restart warm {PULL} -N 500 --pressure-damping 1000", backend=backend)
    assert np.mean(run.column("pxx")) < -0.5
    [reason] = run.results["reasons"]
    assert "the barostat lags" in reason
    assert "--pressure-damping" in reason


def test_the_lag_is_that_of_the_whole_strain_however_it_is_cut(comd, backend):
    comd(f"{SMALL} --pressure 0 --pressure-damping 1000 -D 4 {PULL} -N 0 --checkpoint state")
    whole = comd("--restart state -N 1200")
    for _ in range(3):
        piece = comd("--restart state -N 400 --checkpoint state", backend=backend, ranks=2)
    assert piece.results["reasons"] == whole.results["reasons"] != []
    assert comd("--restart state --pressure-damping 50 -N 1").results["verdict"] == "PASS"


def test_a_barostat_that_never_moves_is_saved(comd):
    comd(f"{SMALL} --pressure 0 --pressure-damping 1e308 {PULL} -N 40 --checkpoint state")
    assert damping(comd("--restart state -N 1")) == 1e308


@pytest.mark.parametrize("seed", range(4))
def test_noise_is_no_lag(comd, seed):
    flags = f"-e --convention lammps {cube(2)} -T 900 --pressure 0 --strain-rate z=0.001"
    assert comd(f"{flags} -N 200 --seed {seed}").results["verdict"] == "PASS"


@pytest.mark.parametrize(
    ("stages", "expected"),
    [
        ([""], 1000),
        ([PULL], 50),
        ([f"{PULL} -D 8"], 80),
        (["--strain-rate z=0.05"], 20),
        (["", PULL], 50),
        ([PULL, ""], 50),
        ([PULL, "--strain-rate none"], 1000),
        ([f"{PULL} --pressure-damping 300"], 300),
        (["--pressure-damping 1000", "", PULL], 1000),
        (["--pressure-damping 300", "--pressure none", f"--pressure 0 {PULL}"], 50),
    ],
)
def test_only_a_damping_that_was_never_typed_is_chosen(comd, stages, expected):
    start = f"{SMALL} --pressure 0"
    for flags in stages:
        run = comd(f"{start} {flags} -N 3 --checkpoint state")
        start = "--restart state"
    assert damping(run) == expected


@pytest.mark.parametrize(("name", "expected"), [("barostat", 50), ("typed", 300)])
def test_the_usual_damping_in_a_checkpoint_of_2_1_0_was_not_typed(comd, name, expected):
    saved = quoted(DATA / f"release-2.1.0/{name}.checkpoint")
    assert damping(comd(f"--restart {saved} --strain-rate z=0.01 -N 1")) == expected


@pytest.mark.long
def test_a_compression_is_no_explosion(comd, backend):
    flags = "-x 12 -y 3 -z 3 -T 300 --strain-rate x=-0.1 --pressure 0 --pressure-damping 200"
    run = comd(f"{mishin_copper()} {flags} -D 4 -N 2000 -n 100", backend=backend)
    first, last = run.rows[0], run.rows[-1]
    assert last["ly"] * last["lz"] > 4 * first["ly"] * first["lz"]
    assert last["volume"] / first["volume"] == pytest.approx(0.94, abs=0.03)


@pytest.mark.parametrize(("couple", "warns"), [("xy", True), ("x,y", False), ("x,xy", False)])
@pytest.mark.parametrize("method", ["-N 40", "--minimize"])
def test_a_pressure_that_only_tilts_yield_to_is_a_warning(comd, method, couple, warns):
    run = comd(f"-e --convention lammps {cube(3)} {method} --pressure 1 --couple {couple}")
    assert any("--couple x,y" in reason for reason in run.results["reasons"]) == warns
    assert (run.rows[-1]["lx"] == run.rows[0]["lx"]) == warns

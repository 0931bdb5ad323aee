"""PASS, WARN and FAIL, as a user can provoke them."""

import os
import re
import signal

import numpy as np
import pytest
from driver import DATA, cube, lammps_potential, quoted

SMALL = f"-e {cube(4)}"
FAULTS = DATA / "faults"


def assert_fails(run):
    assert run.status == 1, run.output
    assert run.stdout.count("  Verdict         : FAIL\n    - step ") == 1
    for claim in ("Average", "atoms/us", "Final energy", "no atoms lost", "State checksum"):
        assert claim not in run.output
    assert run.results["verdict"] == "FAIL"
    for key in ("final_energy", "checksum", "atoms_per_us", "ns_per_day"):
        assert run.results[key] is None


@pytest.mark.parametrize("flag", ["-D 200", "-T 1e9", "-r 3"])
def test_explosions_fail(comd, backend, flag):
    run = comd.attempt(f"{SMALL} {flag}", backend=backend)
    assert_fails(run)
    assert re.match(r"step \d+: .*atom \d+", run.results["reasons"][0])


@pytest.mark.parametrize("flag", ["-D 200", "-T 1e9", "-r 3", "-T 1e300", "-D 1e300"])
def test_lennard_jones_explosions_fail(comd, flag):
    assert_fails(comd.attempt(f"{cube(4)} {flag}"))


def test_an_explosion_between_rows_is_found_at_its_step_on_any_ranks(comd, backend):
    flags = f"{SMALL} -T 300 -D 50 -N 1000 -n 1000"
    run = comd.attempt(f"{flags} -i 2", backend=backend, ranks=2)
    assert_fails(run)
    assert 0 < int(re.match(r"step (\d+)", run.results["reasons"][0])[1]) < 1000
    assert run.results["reasons"] == comd.attempt(flags).results["reasons"]


def test_a_failed_run_leaves_the_checkpoint_alone(comd):
    comd(f"{SMALL} -N 0 --checkpoint state")
    saved = (comd.folder / "state").read_bytes()
    assert_fails(comd.attempt("--restart state --checkpoint state -D 50"))
    assert (comd.folder / "state").read_bytes() == saved


def test_drift_warns_and_suggests_a_smaller_step(comd, backend):
    run = comd(f"{SMALL} -D 15", backend=backend)
    assert run.field("Verdict") == "WARN"
    [reason] = run.results["reasons"]
    drift = max(
        abs(energy - run.results["initial_energy"]) for energy in run.column("total_energy")
    )
    assert f"drifted by {drift:.2g} eV/atom" in reason
    assert "smaller time step" in reason
    assert f"    - {reason}\n" in run.stdout
    assert "Average atom rate" in run.stdout


def test_a_density_past_the_table_warns(comd, backend):
    results = comd(f"{SMALL} -l 2.2 -T 0 -N 2", backend=backend).results
    assert results["verdict"] == "WARN"
    [reason] = results["reasons"]
    assert "past the end of the potential's table" in reason


def test_the_full_check_passes_and_changes_nothing(comd, backend):
    flags = f"{SMALL} -T 6000 -D 2 -r 0.2"
    run = comd(f"{flags} --check full -j 2", backend=backend, ranks=2)
    assert (run.report["options"]["check"], run.results["verdict"]) == ("full", "PASS")
    assert run.rows == comd(flags).rows


def test_a_killed_rank_ends_the_job(comd):
    with comd.background(f"{SMALL} -N 1000000000", ranks=3) as job:
        job.wait_for_row(10)
        os.kill(max(job.rank_ids()), signal.SIGKILL)
        run = job.finish()
    assert run.status != 0
    assert "Verdict" not in run.output


@pytest.mark.parametrize(("flags", "status"), [("", 0), ("-D 15", 1), ("-D 200", 1)])
def test_strict_makes_a_warning_exit_with_1(comd, flags, status):
    run = comd.attempt(f"{SMALL} {flags} --strict")
    assert run.status == status
    assert run.results["verdict"] == comd.attempt(f"{SMALL} {flags}").results["verdict"]


@pytest.mark.parametrize("flags", ["", "-N 150 -n 7 -S 0.2", "-T 600 -l 3.615 -D 1 --seed 0"])
def test_a_default_run_says_that_it_has_the_bundled_checksum(comd, backend, flags):
    run = comd(f"{SMALL} {flags}", backend=backend)
    assert run.field("Reference") == "the checksum is the bundled one for this size"
    assert ("That was at step 100" in run.stdout) == ("-N 150" in flags)
    assert run.results["reference"] is True


@pytest.mark.parametrize(
    "flags",
    [
        *("-N 99", "-z 3", "-T 601", "-D 1.1", "-l 3.6", "-r 0.1", "-t setfl", "--seed 1"),
        *("--vacuum 9", "--mass Cu=64", "--precision mixed", "--convention lammps"),
        *("--thermostat langevin", "--lattice hcp"),
    ],
)
def test_any_other_run_makes_no_such_claim(comd, flags):
    run = comd(f"{SMALL} {flags}")
    assert run.results["reference"] is None
    assert "Reference" not in run.stdout


@pytest.mark.parametrize("time_step", ["-N 6000", "-N 12000 -D 0.5"])
def test_a_gas_drifts_by_the_interpolation_and_is_told_so(comd, backend, time_step):
    flags = f"{SMALL} -l 9 {time_step} -n 100"
    reason = comd.attempt(flags, backend=backend).results["reasons"][0]
    assert re.search("CoMD's interpolation .* --convention lammps", reason)
    assert "smaller time step" not in reason


def test_with_that_advice_the_gas_passes(comd):
    assert comd(f"{SMALL} -l 9 -N 6000 --convention lammps").results["verdict"] == "PASS"


def fault(name, potential="Cu_mishin1.eam.alloy"):
    return f"{lammps_potential(potential)} --convention lammps --structure {quoted(FAULTS / name)}"


def test_mixed_precision_warns_of_a_step_in_the_table(comd, backend):
    flags = f"{fault('near_step.xyz', 'CoAl.eam.alloy')} -N 0 -T 0"
    [reason] = comd(f"{flags} --precision mixed", backend=backend).results["reasons"]
    assert re.search(r"at 5\.2[67]\d Angstroms the force of a Co-Co pair", reason)
    assert comd(flags).results["verdict"] == "PASS"


@pytest.mark.parametrize("ranks", [None, 3])
def test_a_failure_names_the_atom_as_its_file_does(comd, ranks):
    run = comd.attempt(fault("fast_atom_21.data"), ranks=ranks)
    assert run.results["reasons"][0].startswith("step 0: atom 21 would jump")


def test_it_does_so_after_a_restart_too(comd):
    comd(f"{fault('fast_atom_21.data')} --replicate 2,1,1 -N 0 --checkpoint state")
    assert "step 0: atom 21 would" in comd.attempt("--restart state").results["reasons"][0]


def test_an_id_column_names_the_atoms(comd):
    (comd.folder / "in.xyz").write_text(
        '2\nLattice="9 0 0 0 9 0 0 0 9" Properties=id:I:1:species:S:1:pos:R:3:velo:R:3\n'
        "70 Cu 1 1 1 0 0 0\n40 Cu 4 4 4 9000 0 0\n"
    )
    reasons = comd.attempt("-e --structure in.xyz", ranks=2).results["reasons"]
    assert reasons[0].startswith("step 0: atom 40 would jump")


def test_a_collision_too_hard_for_the_sums_says_so(comd):
    run = comd.attempt(f"{fault('head_on.data', 'Cu_u6.eam')} -D 0.002 -N 4000")
    assert_fails(run)
    assert re.match(
        "step 1504: .* atom 1 .*table.*for hard collisions, give --max-move",
        run.results["reasons"][0],
    )


def write_particle(path, edge, centre):
    """45,000 atoms of copper in a ball, and a thin vapour around it."""
    steps = np.arange(-29, 30)
    sites = np.stack(np.meshgrid(steps, steps, steps), -1).reshape(-1, 3)
    sites = sites[sites.sum(axis=1) % 2 == 0]
    ball = 3.615 / 2 * sites[np.argsort((sites**2).sum(axis=1), kind="stable")[:45000]]
    vapour = np.random.default_rng(1).uniform(100, 2900, (500, 3))
    lines = [f"Cu {x:.4f} {y:.4f} {z:.4f}" for x, y, z in np.vstack([ball, vapour]) + centre]
    box = f'Lattice="{edge} 0 0 0 {edge} 0 0 0 {edge}"'
    path.write_text("\n".join([str(len(lines)), box, *lines, ""]))


@pytest.mark.long
@pytest.mark.parametrize(("edge", "centre"), [(3000, 1500), (3000, 0), (1000000, 70)])
def test_a_particle_in_a_vast_box_runs_in_the_memory_of_its_atoms(comd, backend, edge, centre):
    write_particle(comd.folder / "ball.xyz", edge, centre)
    flags = "-e --structure ball.xyz -N 10 -T 3000 -D 2 --convention lammps"
    run = comd(flags, backend=backend)
    assert run.results["verdict"] == "PASS"
    assert run.results["backend_bytes"] < 1000 * run.results["atoms"]
    assert comd(flags, ranks=3).checksum == run.checksum

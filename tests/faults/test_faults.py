"""Each self-check catches the faults that docs/validation.md says it does, and no others.

COMD_FAULTY         the program with injected faults [build/bin/comd_faulty]
COMD_REQUIRE_GPU=1  fail the cuda cases, rather than skip them, if no GPU is usable
"""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("COMD_FAULTY", ROOT / "build/bin/comd_faulty")).absolute()
ENVIRONMENT = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "NCCL_MULTI_RANK_GPU_ENABLE": "1",  # from NCCL 2.30 on, ranks may then share a card
    **os.environ,
    "OMP_NUM_THREADS": "1",
}

# 256 atoms for 20 steps, with rows at 0, 10 and 20.
SMALL = "-x 4 -y 4 -z 4 -N 20"
EAM = f"-e {SMALL}"
LJ = SMALL
SEVERAL_TILES = "-x 20 -y 20 -z 20 -N 20"
HOT = "-e -x 4 -y 4 -z 4 -N 200 -T 12000"
BETWEEN_ROWS, MIDDLE_ROW, LAST_ROW = 5, 10, 20
VICTIM = 100  # a nearest neighbour of atom 101

NO_DENSITY = "the density pass did not run on atom {}"
NO_FORCE = (
    "the force pass did not run on atom {} or miscounted its pairs, or its force changed since"
)
NOT_FINITE = "the velocity or energy of atom {} is not a finite number in range"
UNBALANCED = "the total force is not zero: the two sides of some pair disagree"


def launch(words, folder):
    return subprocess.run(
        words, cwd=folder, env=ENVIRONMENT, capture_output=True, text=True, timeout=120
    )


class Run:
    def __init__(self, result):
        self.status = result.returncode
        self.text = result.stdout + result.stderr
        self.verdict = self.find(r"Verdict +: (\w+)")
        self.reason = self.find(r"Verdict.*\n +- (.*)")
        self.checksum = self.find(r"State checksum +: (\w+)")
        self.injected_at = self.find(r"injected \S+ at step (\d+)")

    def find(self, pattern):
        found = re.search(pattern, self.text)
        return found[1] if found else None

    def assert_fails(self, step, reason):
        """`reason` is a regular expression."""
        assert self.injected_at is not None, self.text
        assert (self.status, self.verdict) == (1, "FAIL"), self.text
        assert re.fullmatch(f"step {step}: {reason}", self.reason), self.text
        for claim in ("rate:", "ns/day", "Final energy", "no atoms lost", "State checksum"):
            assert claim not in self.text

    def assert_goes_unseen(self, control):
        assert self.injected_at is not None, self.text
        assert (self.status, self.verdict) == (0, "PASS"), self.text
        assert control.checksum not in (None, self.checksum)


@pytest.fixture(scope="module", params=["openmp", "cuda --gpu-lists full", "cuda --gpu-lists half"])
def backend(request, tmp_path_factory):
    if request.param != "openmp":
        words = [PROGRAM, "none", "0", "0", "--backend", "cuda", "--plan"]
        plan = launch(words, tmp_path_factory.mktemp("plan"))
        if plan.returncode != 0:
            give_up = pytest.fail if os.environ.get("COMD_REQUIRE_GPU") == "1" else pytest.skip
            give_up(plan.stderr.strip())
    return request.param


@pytest.fixture
def run(backend, tmp_path):
    def start(fault, step, flags=EAM, ranks=1, wrapper=()):
        launcher = ["mpirun", "-np", str(ranks)] if ranks > 1 else []
        machine = ["--backend", *backend.split()]
        machine += [] if "--screen" in flags else ["-i", str(ranks)]
        words = [PROGRAM, fault, str(step), str(VICTIM), *flags.split(), *machine]
        return Run(launch([*launcher, *wrapper, *words], tmp_path))

    return start


@pytest.mark.parametrize(
    ("flags", "ranks"),
    [(EAM, 1), (LJ, 1), (f"{EAM} --check full", 2), (f"{EAM} -S 0.001", 1), (HOT, 2)],
)
def test_control_run_passes(run, flags, ranks):
    control = run("none", MIDDLE_ROW, flags, ranks)
    assert (control.status, control.verdict) == (0, "PASS"), control.text
    assert control.injected_at is None
    assert "Average atom rate:" in control.text


@pytest.mark.parametrize("step", [BETWEEN_ROWS, LAST_ROW])
@pytest.mark.parametrize(
    ("fault", "flags", "reason"),
    [
        ("skip-density", EAM, NO_DENSITY.format(0)),
        ("skip-force", EAM, NO_FORCE.format(0)),
        ("skip-force", LJ, NO_FORCE.format(0)),
        ("skip-step", EAM, NO_DENSITY.format(0)),
        ("skip-tile", f"-e {SEVERAL_TILES}", NO_DENSITY.format(r"\d+")),
        ("skip-tile", SEVERAL_TILES, NO_FORCE.format(r"\d+")),
        ("zero-forces", EAM, NO_FORCE.format(0)),
        ("drop-one-side", EAM, UNBALANCED),
        ("drop-one-side", LJ, UNBALANCED),
        ("miscount-pairs", EAM, NO_FORCE.format(VICTIM)),
        ("flip-last-bit", EAM, NO_FORCE.format(VICTIM)),
        ("flip-last-bit", f"{EAM} --precision mixed", NO_FORCE.format(VICTIM)),
        ("flip-bit-40-resealed", EAM, UNBALANCED),
        ("nan-force", EAM, NO_FORCE.format(VICTIM)),
        ("nan-force-resealed", EAM, f"a sum of atom {VICTIM} is out of range.*"),
        ("nan-velocity", EAM, NOT_FINITE.format(VICTIM)),
        ("nan-derivative", EAM, r"a sum of atom \d+ is out of range.*"),
    ],
)
def test_caught_at_the_step_itself(run, fault, flags, reason, step):
    run(fault, step, flags).assert_fails(step, reason)


def test_density_pass_skipped_when_a_step_is_repeated(run):
    # So thin a skin runs out unforeseen in the first step, which is then computed again.
    result = run("skip-repeated-density", 1, f"{EAM} -S 0.001")
    result.assert_fails(1, r"the density .* atom \d+")


@pytest.mark.parametrize("flags", [EAM, LJ])
def test_nothing_ran_on_a_perfect_lattice(run, flags):
    # Its forces are zero either way, and so may be those of fresh memory and their stamp.
    run("skip-step", 0, f"{flags} -T 0").assert_fails(0, r".* atom \d+.*")


def test_nan_energy(run):
    run("nan-energy", MIDDLE_ROW).assert_fails(MIDDLE_ROW, NOT_FINITE.format(VICTIM))


def test_jump(run):
    run("hurl", BETWEEN_ROWS).assert_fails(BETWEEN_ROWS, f"atom {VICTIM} would jump more than 1 .*")


@pytest.fixture(params=["staged", "peer", "nccl"])
def halo(request, backend):
    if backend == "openmp" and request.param != "staged":
        pytest.skip("a transport of the CUDA back end")
    return request.param


def skip_if_nccl_is_refused(result):
    if result.status == 2 and "--halo nccl: " in result.text and "pattern" not in result.text:
        pytest.skip(result.find("--halo nccl: (.*)"))


@pytest.mark.parametrize("fault", ["stale-positions", "stale-derivatives"])
@pytest.mark.parametrize(("flags", "ranks"), [(EAM, 2), (f"{EAM} --mpi-self-halo", 1)])
def test_stale_halo(run, halo, fault, flags, ranks):
    result = run(fault, BETWEEN_ROWS, f"{flags} --halo {halo}", ranks)
    skip_if_nccl_is_refused(result)
    result.assert_fails(BETWEEN_ROWS, UNBALANCED)


def test_a_typed_transport_that_fails_its_test_is_refused(run, halo):
    result = run(f"break-{halo}", 0, f"{EAM} --halo {halo}", ranks=2)
    skip_if_nccl_is_refused(result)
    assert result.status == 2
    assert result.find(f"--halo {halo}: the test pattern from rank (1) reached rank 0 .* damaged")


def test_auto_passes_over_a_transport_that_fails_its_test(run, backend):
    if backend == "openmp":
        assert "no halo transport works: not mpi: the test" in run("break-mpi", 0, ranks=2).text
        return
    result = run("break-peer", 0, ranks=2)
    assert result.find(r"Halo transport +: (nccl|staged) \(auto: .*; not peer: the test pattern")
    assert result.checksum == run("none", 0).checksum


def test_a_screen_does_not_pass_over_a_transport_that_damages(run, backend):
    fault = "break-mpi" if backend == "openmp" else "break-peer"
    result = run(fault, 0, f"{EAM} --screen --screen-team 2 --slow-below 0", ranks=2)
    assert (result.status, result.verdict) == (1, "FAIL"), result.text
    assert result.reason.startswith("1 link(s) failed: rank 0 on "), result.text
    assert result.find(r"together: .*(the test pattern) from rank 1 reached rank 0")


def test_an_error_in_the_test_of_a_transport_is_a_refusal_on_all_ranks(run, backend):
    name = "mpi" if backend == "openmp" else "staged"
    result = run(f"throw-{name}", 0, f"{EAM} --halo {'auto' if name == 'mpi' else name}", ranks=3)
    assert result.status == 2
    assert result.text.count(f"{name}: the link is down (rank 0 on ") == 1


@pytest.fixture
def run_on_gpu(run, backend):
    """With a fault of cuda/driver.cpp, if any. Ranks that NCCL takes for hosts may share a card."""
    if backend == "openmp":
        pytest.skip("a fault of the CUDA back end")

    def start(fault, flags=EAM, ranks=2, driver=""):
        variables = f"COMD_GPU_FAULT={driver} NCCL_SOCKET_IFNAME=lo NCCL_HOSTID=rank$$"
        return run(fault, 0, flags, ranks, wrapper=["sh", "-c", f'{variables} exec "$@"', "sh"])

    return start


@pytest.mark.parametrize(
    ("fault", "driver", "reason"),
    [
        ("throw-peer", "", "not peer: the link is down"),
        ("mute-peer", "", "not peer: another rank's flag did not come within 10 s"),
        ("none", "lost-peer-writes", "not peer: peer access is reported, but a copy from rank 1"),
        ("throw-peer", "nccl-no-connect", "not nccl: NCCL, passing a halo: unhandled cuda error"),
    ],
)
def test_auto_passes_over_a_transport_that_errs_or_hangs(run_on_gpu, fault, driver, reason):
    result = run_on_gpu(fault, driver=driver)
    assert result.verdict == "PASS", result.text
    if "not nccl: libnccl" in result.text and "nccl" in driver:
        pytest.skip("NCCL is not installed")
    assert reason in result.find(r"Halo transport +: (.*)")
    assert result.checksum == run_on_gpu("none", ranks=1).checksum


@pytest.mark.parametrize("ranks", [2, 3])
def test_nccl_between_processes(run_on_gpu, ranks):
    result = run_on_gpu("none", f"{EAM} --halo nccl", ranks)
    skip_if_nccl_is_refused(result)
    assert (result.verdict, result.checksum) == ("PASS", run_on_gpu("none", ranks=1).checksum)


def test_an_error_that_nccl_meets_in_the_background_ends_the_job(run_on_gpu):
    flags = "-e -x 40 -y 40 -z 40 -N 2000 -n 1000 --halo nccl --mpi-self-halo"
    result = run_on_gpu("none", flags, ranks=1, driver="nccl-lost")
    skip_if_nccl_is_refused(result)
    assert result.status == 3, result.text
    assert "NCCL, passing a halo: remote process exited" in result.text


def test_an_old_driver_gets_graphs_without_early_starts(run_on_gpu, backend):
    # With half lists, only a rank that has a transport records graphs.
    halo = "--mpi-self-halo --halo peer" if backend.endswith("half") else ""
    flags = f"{EAM} -N 300 -n 100 {halo}"
    result = run_on_gpu("none", flags, ranks=1, driver="old-driver")
    assert result.injected_at is not None, "no graph was recorded"
    assert (result.verdict, result.checksum) == ("PASS", run_on_gpu("none", flags, 1).checksum)


@pytest.mark.parametrize("ranks_per_node", [1, 2])
def test_ranks_on_several_nodes(run, halo, ranks_per_node):
    nodes = ["env", f"COMD_RANKS_PER_NODE={ranks_per_node}"]
    result = run("none", 0, f"{HOT} --halo {halo}", ranks=3, wrapper=nodes)
    skip_if_nccl_is_refused(result)
    assert (result.verdict, result.checksum) == ("PASS", run("none", 0, HOT).checksum)


def test_a_migrant_that_changes_on_its_way(run):
    result = run("turn-migrants", BETWEEN_ROWS, f"{HOT} -y 16 -z 16 -N 400 -S 0.1", ranks=2)
    result.assert_fails(r"\d+", "an atom was changed as the atoms migrated or were sorted")


@pytest.mark.parametrize(("fault", "count"), [("lose-migrant", 255), ("double-migrant", 257)])
def test_migrant(run, fault, count):
    result = run(fault, BETWEEN_ROWS, HOT, ranks=2)
    result.assert_fails(result.injected_at, f"{count} atoms were integrated, not 256")


def test_one_atom_lost_and_another_doubled_shows_at_the_next_row(run):
    run("take-next-id", BETWEEN_ROWS).assert_fails(MIDDLE_ROW, "the atom ids have changed.*")


def test_every_rank_fails_for_a_fault_on_one(run):
    wrapper = ["sh", "-c", '"$@"; echo "rank ended with $?"', "sh"]
    result = run("flip-last-bit", BETWEEN_ROWS, ranks=3, wrapper=wrapper)
    assert re.findall(r"rank ended with (\d+)", result.text) == ["1"] * 3
    assert result.text.count("injected") == result.text.count("Verdict") == 1
    assert result.reason == f"step {BETWEEN_ROWS}: {NO_FORCE.format(VICTIM)}"


ZERO_FORCE = r"the force of atom \d+ is \(0, 0, 0\), but the host finds .*"
WRONG_DENSITY = r"the density of atom \d+ is .*, but the host finds .*"


@pytest.mark.parametrize("step", [0, LAST_ROW])
@pytest.mark.parametrize(
    ("fault", "reason"), [("zero-forces-resealed", ZERO_FORCE), ("wrong-densities", WRONG_DENSITY)]
)
def test_caught_by_the_sample_at_the_first_and_last_step(run, fault, reason, step):
    run(fault, step, f"{EAM} -r 0.1").assert_fails(step, reason)


@pytest.mark.parametrize(
    ("fault", "flags", "reason"),
    [
        ("drop-both-sides", LJ, r"the pair count of atom 10[01] is \d+, but the host finds \d+"),
        ("drop-both-sides", EAM, r"the (pair count|force) of atom \d+ is .*"),
        ("wrong-densities", EAM, WRONG_DENSITY),
        ("zero-forces-resealed", f"{EAM} -D 0.1", ZERO_FORCE),
    ],
)
def test_at_a_middle_row_only_the_full_check_sees(run, fault, flags, reason):
    run(fault, MIDDLE_ROW, flags).assert_goes_unseen(run("none", 0, flags))
    run(fault, MIDDLE_ROW, f"{flags} --check full").assert_fails(MIDDLE_ROW, reason)


def test_the_full_check_names_a_single_wrong_atom(run):
    result = run("wrong-density", MIDDLE_ROW, f"{EAM} --check full", ranks=2)
    result.assert_fails(MIDDLE_ROW, f"the density of atom {VICTIM} is .*")


@pytest.mark.parametrize("fault", ["drop-both-sides", "wrong-densities", "nudge"])
def test_between_rows_only_the_checksum_of_another_run_sees(run, fault):
    run(fault, BETWEEN_ROWS, f"{EAM} --check full").assert_goes_unseen(run("none", 0))


@pytest.mark.parametrize("fault", ["drop-both-sides", "wrong-densities", "nudge"])
@pytest.mark.parametrize("steps", ["", "-N 130 -n 60"])
def test_in_a_default_run_the_bundled_checksum_sees_them(run, fault, steps):
    result = run(fault, BETWEEN_ROWS, f"-e -x 4 -y 4 -z 4 {steps}")
    result.assert_fails(100, "this default run has .* the bundled one .* is d9be755c2ff6e1ba .*")


DEFAULT = "-e -x 12 -y 12 -z 12"
MELT = f"{DEFAULT} -T 6000 -D 2 -N 300"
LANGEVIN = f"{EAM} --thermostat langevin"
HOST_DISAGREES = r"the {} of atom \d+ is .*, but the host finds .*"


@pytest.mark.parametrize("flags", [DEFAULT, MELT, LJ])
@pytest.mark.parametrize("fault", ["frozen", "long-drift"])
def test_the_host_redoes_the_step(run, fault, flags):
    run(fault, 0, flags).assert_fails(1, HOST_DISAGREES.format("position"))


@pytest.mark.parametrize(
    ("fault", "flags"), [("long-drift", EAM), ("loud-noise", LANGEVIN), ("other-seed", LANGEVIN)]
)
def test_a_wrong_first_step_names_the_same_atom_on_any_ranks(run, fault, flags):
    result = run(fault, 0, flags)
    result.assert_fails(1, HOST_DISAGREES.format("position"))
    assert run(fault, 0, flags, ranks=2).reason == result.reason


def test_the_host_adds_up_the_row(run):
    run("heavy-atoms", 0).assert_fails(0, "the kinetic energy is .*, but the host finds .*")


def test_drawn_velocities_have_their_temperature(run):
    run("hot-start", 0).assert_fails(0, "the temperature to start with is 600, but the host .*")


INCOMPLETE = r"the neighbour list of atom \d+ lacks atoms that lie within the cutoff plus the skin"


@pytest.mark.parametrize(("flags", "ranks"), [(DEFAULT, 1), (MELT, 1), (MELT, 2), (DEFAULT[3:], 1)])
def test_a_short_list_search_shows_in_the_first_lists(run, flags, ranks):
    run("short-search-from", 0, f"{flags} -S 0.1", ranks).assert_fails(0, INCOMPLETE)


@pytest.mark.parametrize("flags", [DEFAULT, MELT])
def test_it_does_so_with_the_skin_that_the_back_end_chooses(run, flags):
    run("short-search-from", 0, flags).assert_fails(0, INCOMPLETE)


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_list_search_that_goes_wrong_later_shows_too(run, seed):
    result = run("short-search-from", 20, f"{MELT} -S 0.1 --seed {seed}")
    result.assert_fails(r"\d\d", f"({INCOMPLETE}|{HOST_DISAGREES.format('force')})")


def test_lists_that_serve_too_long(run):
    run("late-rebuilds", 0, MELT).assert_fails(r"\d+", "the neighbour lists are out of date.*")


def test_audits_go_on_through_a_run(run):
    # From step 150 on, every step nudges every atom, by far too little to move the energy.
    flags = "-e -x 12 -y 12 -z 12 -T 900 -N 4000 -n 1000"
    result = run("nudge-from", 150, flags)
    result.assert_fails(r"\d+", HOST_DISAGREES.format("velocity"))
    assert 150 <= int(re.match(r"step (\d+)", result.reason)[1]) < 3000
    assert run("nudge-from", 150, flags).reason == result.reason


def test_a_wrong_state_is_not_saved(run, tmp_path):
    run("frozen", 0, f"{EAM} --checkpoint state --checkpoint-every 1").assert_fails(1, ".*")
    assert list(tmp_path.glob("state*")) == []


def test_a_failed_close_is_a_failed_save(run, tmp_path):
    result = run("fail-close", BETWEEN_ROWS, f"{EAM} --checkpoint state", ranks=2)
    assert (result.status, result.verdict) == (0, "WARN")
    assert result.reason.startswith(f"step {LAST_ROW} was not saved: cannot write state.partial")
    assert list(tmp_path.glob("state*")) == []


def test_energy_drift_warns(run):
    result = run("warm", BETWEEN_ROWS)
    assert (result.status, result.verdict) == (0, "WARN")
    assert re.fullmatch(r"step [12]0: the energy had drifted .* smaller time step.*", result.reason)


def test_blow_up_fails_at_the_next_row(run):
    run("heat", BETWEEN_ROWS).assert_fails(MIDDLE_ROW, "the run has blown up.*")


def test_an_audit_names_the_rank_that_it_faults(run):
    result = run("wrong-density", MIDDLE_ROW, f"{EAM} --check full", ranks=2)
    result.assert_fails(MIDDLE_ROW, f"the density of atom {VICTIM} .*")
    assert result.find(r"Failed on +: rank (\d) on ") == "0"


# The box, the thermostats, held atoms and the minimiser.

STRESS = f"{EAM} --stress"
NPT = f"{EAM} --pressure 1 --couple tri"
RELAX = "-e --convention lammps -x 4 -y 4 -z 4 -r 0.2 --minimize"
NO_STRESS = "the stress pass did not run on atom {}.*"


@pytest.mark.parametrize("flags", [STRESS, NPT, RELAX, f"{RELAX} --pressure 0"])
def test_control_runs_of_the_methods_pass(run, flags):
    control = run("none", MIDDLE_ROW, f"{flags} --check full", ranks=2)
    assert (control.status, control.verdict) == (0, "PASS"), control.text


@pytest.mark.parametrize(
    ("fault", "flags", "step", "reason"),
    [
        ("skip-stress", STRESS, MIDDLE_ROW, NO_STRESS.format(0)),
        ("skip-stress", NPT, 1, NO_STRESS.format(0)),
        ("wrong-stress", STRESS, MIDDLE_ROW, NO_STRESS.format(VICTIM)),
        ("swollen-stresses-resealed", STRESS, MIDDLE_ROW, "the trace of the virial tensor is .*"),
        ("wrong-stresses-resealed", STRESS, LAST_ROW, HOST_DISAGREES.format(".*stress.*")),
        ("skip-force", NPT, BETWEEN_ROWS, NO_FORCE.format(0)),
        ("skip-force", RELAX, BETWEEN_ROWS, NO_FORCE.format(0)),
        ("skip-density", RELAX, BETWEEN_ROWS, NO_DENSITY.format(0)),
        ("flip-bit-40-resealed", RELAX, BETWEEN_ROWS, UNBALANCED),
        ("flip-bit-40-resealed", f"{EAM} --freeze z<5", BETWEEN_ROWS, UNBALANCED),
        ("drop-one-side", f"{EAM} --periodic none", BETWEEN_ROWS, UNBALANCED),
    ],
)
def test_the_checks_stay_on_in_every_method(run, fault, flags, step, reason):
    run(fault, step, flags).assert_fails(step, reason)


@pytest.mark.parametrize(
    ("fault", "flags"),
    [
        ("loud-noise", f"{EAM} --thermostat csvr"),
        ("other-seed", NPT),
        ("wrong-pressure", NPT),
        ("fast-strain", f"{EAM} --strain-rate z=0.1"),
        ("steep-ramp", f"{LANGEVIN} --final-temp 900"),
        ("long-moves", f"{EAM} --max-move 0.001"),
        ("loose-atoms", f"{EAM} --freeze z<9"),
    ],
)
def test_the_host_steers_for_itself(run, fault, flags):
    run(fault, 0, flags).assert_fails(r"\d+", ".*, but the host finds .*")


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("miscount-faces-from", "unwrapped, atom .* has leapt .*"),
        ("shift-origins-from", ".*origin.*"),
    ],
)
def test_a_wrong_displacement_is_caught(run, fault, reason):
    run(fault, BETWEEN_ROWS, f"{EAM} --msd").assert_fails(r"\d+", reason)


@pytest.mark.parametrize("fault", ["wrong-densities", "wrong-stresses-resealed"])
def test_a_frame_is_audited_before_it_is_written(run, fault, tmp_path):
    dump = tmp_path / "frames.xyz"
    flags = f"-e -x 9 -y 9 -z 9 -N 20 --dump {dump} --dump-every {MIDDLE_ROW}"
    run(fault, MIDDLE_ROW, flags).assert_fails(MIDDLE_ROW, ".*, but the host finds .*")
    assert dump.read_text().count("Lattice") == 1


def test_a_minimiser_that_stops_too_soon(run):
    run("early-stop", 0, RELAX).assert_fails(r"\d+", "the claim to have converged is true, .*")


def test_a_minimiser_whose_energy_rises(run):
    result = run("raise-energies-from", 3, f"{RELAX} -n 1")
    result.assert_fails(3, "the energy has risen by .* in a minimisation")


CSVR = f"{EAM} --thermostat csvr"
MISREADINGS = [
    ("misread-mass", CSVR, "the kinetic energy that was read"),
    ("short-virial", NPT, "the virial that was read"),
    ("soft-barostat", NPT, "the barostat's excess pressure"),
]


@pytest.mark.parametrize("ranks", [1, 2])
@pytest.mark.parametrize(("fault", "flags", "what"), MISREADINGS)
def test_the_host_reads_the_atoms_for_itself(run, fault, flags, what, ranks):
    run(fault, 0, flags, ranks).assert_fails(1, f"{what} is .*, but the host finds .*")


@pytest.mark.parametrize(("fault", "flags", "what"), MISREADINGS)
def test_it_does_so_later_in_a_run_and_after_a_restart(run, fault, flags, what):
    reason = f"{what} is .*, but the host finds .*"
    run(fault, 100, f"{flags} -N 4000 -n 1000").assert_fails(r"\d{3,4}", reason)
    assert run("none", 0, f"{flags} -N 37 --checkpoint state").status == 0
    run(fault, 0, "--restart state -N 10").assert_fails(41, reason)


def test_it_does_so_among_more_atoms_than_it_downloads(run):
    run("misread-mass", 0, f"{CSVR} -x 21 -y 21 -z 21").assert_fails(1, "the kinetic energy that.*")


def test_the_trace_of_the_stress_is_held_to_its_rounding(run):
    result = run("nudged-stresses-resealed", MIDDLE_ROW, STRESS)
    result.assert_fails(MIDDLE_ROW, "the trace of the virial tensor is .*")


def test_free_edges_that_do_not_follow_the_strain(run):
    result = run("no-poisson", 0, f"{EAM} --pressure 0 --strain-rate z=0.02")
    result.assert_fails(1, "the box is .*, but the host finds .*")


def test_a_drift_or_a_spin_that_was_not_stopped(run):
    spinning = run("keep-drift", 0, f"{EAM} --periodic none --stop-drift")
    spinning.assert_fails(0, "the angular momentum to start with is 0, but the host finds .*")
    assert run("none", 0, f"{LANGEVIN} --checkpoint state").status == 0
    drifting = run("keep-drift", 0, "--restart state --stop-drift")
    drifting.assert_fails(LAST_ROW, "the energy of the drift to start with is 0, but the host .*")


MANY_BODY = ROOT / "tests/data/many-body"
SITE_ENERGIES = {
    "meam": "-p library.meam,NiFeC.meam --meam-elements Ni,FeX,C --composition Ni=0.8,Fe=0.2",
    "adp": "-p CuTa.adp --composition Cu=0.8,Ta=0.2 -l 3.8",
    "zbl": "-p metal.eam --zbl 1.5,2.6",
}
RECOMPUTED = r"the {} of atom \d+ is .*, but the host finds .*"


@pytest.fixture(params=SITE_ENERGIES)
def site_energies(request, backend, tmp_path):
    if backend.endswith("half"):
        pytest.skip("site energies have one kind of list")
    shutil.copytree(MANY_BODY, tmp_path / "pots")
    shutil.copy(ROOT / "pots/Cu_u6.eam", tmp_path / "pots/metal.eam")
    return f"{EAM} {SITE_ENERGIES[request.param]}"


@pytest.mark.parametrize(
    ("fault", "step", "flags", "reason"),
    [
        ("skip-force", BETWEEN_ROWS, "", NO_DENSITY.format(0)),
        ("lose-share", BETWEEN_ROWS, "", UNBALANCED),
        ("lose-ghosts-shares", BETWEEN_ROWS, "--precision mixed", UNBALANCED),
        ("misplace-share", LAST_ROW, "--check full", RECOMPUTED.format("force")),
        ("double-shares-from", LAST_ROW, "", RECOMPUTED.format("force")),
        ("raise-energies-from", 0, "", RECOMPUTED.format("energy")),
        ("short-search-from", 0, "-r 0.2", r"the neighbour list of atom \d+ lacks atoms .*"),
        ("skip-stress", MIDDLE_ROW, "--stress", "the stress pass did not run on atom 0 .*"),
        ("lose-ghosts-stresses", MIDDLE_ROW, "--stress", "the trace of the virial tensor is .*"),
        ("wrong-stress", LAST_ROW, "--stress --check full", RECOMPUTED.format("stress")),
    ],
)
def test_faults_in_site_energies(run, site_energies, fault, step, flags, reason):
    run(fault, step, f"{site_energies} {flags}").assert_fails(step, reason)


def test_site_energies_pass_without_a_fault_and_fail_without_the_shares_of_a_peer(
    run, site_energies
):
    control = run("none", MIDDLE_ROW, f"{site_energies} --stress --check full", ranks=2)
    assert (control.status, control.verdict) == (0, "PASS"), control.text
    run("lose-ghosts-shares", BETWEEN_ROWS, site_energies, 2).assert_fails(BETWEEN_ROWS, UNBALANCED)


SWAPS = "--swap-every 10 --swap-trials 40 --swap-temp 5000"
AFTER_TURN = "after a turn of Monte Carlo, {}"
OTHER_ENERGY = AFTER_TURN.format("the energy is off by .* eV from the sum of the accepted changes")


@pytest.fixture
def alloy(tmp_path):
    """Of copper, and of an element that has its tables on a longer scale."""
    copper = (ROOT / "pots/Cu_u6.eam").read_text()
    title, _, grid, *tables = copper.splitlines()
    words = grid.split()
    words[3] = str(1.03 * float(words[3]))
    (tmp_path / "pots").mkdir()
    (tmp_path / "pots/a.eam").write_text(copper)
    (tmp_path / "pots/b.eam").write_text(
        "\n".join([title, "47 108 3.7 fcc", " ".join(words), *tables])
    )
    return f"{EAM} -p a.eam,b.eam --composition Cu=0.5,Ag=0.5 --swap Cu,Ag {SWAPS}"


@pytest.mark.parametrize("ranks", [1, 2])
@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("wrong-densities", OTHER_ENERGY),
        ("misprice-trials", OTHER_ENERGY),
        ("lose-trials", AFTER_TURN.format("the elements do not have the atoms that .*")),
        ("warm", AFTER_TURN.format("the kinetic energy has changed by .*")),
        ("unsteady-trials", "--swap: the same trials have had other energies .*"),
    ],
)
def test_faults_in_monte_carlo(run, alloy, fault, reason, ranks):
    run(fault, MIDDLE_ROW, alloy, ranks).assert_fails(MIDDLE_ROW, reason)


def test_monte_carlo_passes_without_a_fault(run, alloy):
    control = run("none", MIDDLE_ROW, alloy, 2)
    assert (control.status, control.verdict) == (0, "PASS"), control.text


@pytest.mark.parametrize("fault", ["misprice-trials", "skip-commit"])
def test_faults_in_monte_carlo_with_site_energies(run, site_energies, fault):
    elements = {"meam": "Ni,Fe", ".adp": "Cu,Ta"}
    swap = [names for ending, names in elements.items() if ending in site_energies]
    if not swap:
        pytest.skip("this job has one element")
    result = run(fault, MIDDLE_ROW, f"{site_energies} --swap {swap[0]} {SWAPS}")
    result.assert_fails(MIDDLE_ROW, OTHER_ENERGY)


SCRIPT = f"""
variable pots index "{ROOT / "pots"}"
include "{ROOT / "tests/program/scripts/cases/copper.mod"}"
fix 1 all nve
run 10
fix 2 all addforce 0 0 0.01
run 10
print finished
"""


@pytest.mark.parametrize(
    ("fault", "step", "line"),
    [("none", 5, None), ("skip-force", 5, 5), ("flip-last-bit", 15, 7), ("nan-velocity", 15, 7)],
)
def test_a_fault_ends_a_script(backend, tmp_path, fault, step, line):
    (tmp_path / "in.lmp").write_text(SCRIPT)
    words = [PROGRAM, fault, str(step), str(VICTIM), "-in", "in.lmp", "--backend", *backend.split()]
    run = Run(launch(words, tmp_path))
    assert (run.status, "finished" in run.text) == ((1, False) if line else (0, True)), run.text
    assert not line or f"Verdict: FAIL\nERROR: in.lmp, line {line}: step {step}: " in run.text

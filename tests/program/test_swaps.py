"""--swap keeps the promises of the program. tests/python checks its statistics."""

import csv
from collections import Counter

import pytest
from driver import DATA, cube, lammps_potential, quoted
from manual import code, execute, page

FOLDER = f"-e -d {quoted(DATA / 'many-body')}"
TERMS = "--pair-terms 'lj/cut Ar Ar 0.1 2.6 5 shift, morse Kr * 0.2 1.4 3 5.5 shift'"
JOBS = {
    "alloy": ("CuNi.eam.alloy", "--composition Cu=0.5,Ni=0.5 --swap Cu,Ni"),
    "fs": ("CuZr_mm.eam.fs", "--convention lammps -l 3.9 --composition Cu=0.7,Zr=0.3 --swap Zr,Cu"),
    "adp": ("", f"{FOLDER} -p CuTa.adp --composition Cu=0.7,Ta=0.3 -l 3.85 --swap Cu,Ta"),
    "meam": (
        "",
        f"{FOLDER} -p library.meam,NiFeC.meam --meam-elements Ni,FeX,C "
        "--composition Ni=0.6,Fe=0.35,C=0.05 --swap Ni,Fe,C",
    ),
    "terms": ("", f"{TERMS} --composition Ar=0.5,Kr=0.5 --lattice fcc -l 4.1 --swap Ar,Kr"),
}
MELT = "-x 5 -y 4 -z 5 -T 4000 --swap-temp 3000 --swap-every 7 --swap-trials 20"
STEPS = 50
CHECKSUMS = {
    ("alloy", "double"): "b7ebb9c4cac94574",
    ("alloy", "mixed"): "d32f3e738c46f1ec",
    ("fs", "double"): "4be8e984a7829cf5",
    ("adp", "double"): "4205e2cd5b66e46c",
    ("meam", "double"): "3d64a728494a59a6",
    ("meam", "mixed"): "5516b6f77b2e0240",
    ("terms", "mixed"): "56f6ca308bb3e782",
}
each_melt = pytest.mark.parametrize(("name", "precision"), CHECKSUMS)


def job(name="alloy"):
    file, flags = JOBS[name]
    return f"{lammps_potential(file)} {flags}" if file else flags


def counts(run):
    return run.rows[-1]["swap_trials"], run.rows[-1]["swap_accepted"]


def elements_in(dump):
    return [line.split()[0] for line in dump.read_text().splitlines()[2:]]


@each_melt
def test_threads_and_instruction_sets_have_the_same_bits(comd, name, precision, simd):
    run = comd(f"{job(name)} {MELT} --precision {precision} -N {STEPS} --simd {simd}", threads=3)
    assert (run.results["verdict"], run.checksum) == ("PASS", CHECKSUMS[name, precision])
    trials, accepted = counts(run)
    assert 0 < accepted < trials == 140


@each_melt
def test_a_relay_of_ranks_and_restarts_has_the_same_bits(comd, name, precision, backend):
    """The first leg ends with a turn, and the second between two."""
    comd(f"{job(name)} {MELT} --precision {precision} -N 14 --checkpoint state", backend=backend)
    for ranks, flags in [(4, "-N 16 -i 2 -k 2 --mpi-self-halo"), (3, "-N 20 -j 3 -S 0.02")]:
        flags = f"--restart state {flags} --checkpoint state --check full"
        run = comd(flags, ranks=ranks, backend=backend)
    assert (run.results["verdict"], run.checksum) == ("PASS", CHECKSUMS[name, precision])
    assert counts(run)[0] == 140


@pytest.mark.parametrize(
    ("flags", "ranks"),
    [
        ("--halo peer --gpu-lists half", 2),
        ("--halo staged", 2),
        ("--halo nccl --mpi-self-halo", None),
        ("--gpu-lists half", None),
    ],
)
def test_each_transport_and_list_of_cuda_has_them(comd, cuda, flags, ranks):
    run = comd(f"{job()} {MELT} -N {STEPS} {flags}", backend=cuda, ranks=ranks)
    assert run.checksum == CHECKSUMS["alloy", "double"]


@pytest.mark.parametrize("name", ["alloy", pytest.param("meam", marks=pytest.mark.long)])
@pytest.mark.parametrize(
    "flags",
    [
        f"{cube(1)} -r 0.1",  # in which a trial meets its own images
        "-x 3 -y 3 -z 2 --periodic none",
        f"{cube(3)} --strain-rate xy=9,z=0.5 --thermostat csvr --stress",
        f"{cube(3)} --thermostat nose-hoover --pressure 1 --couple aniso",
        f"{cube(3)} --thermostat langevin --freeze 'z<3' --msd",
        f"{cube(3)} -T 60000 --max-move 0.05",
    ],
)
def test_any_cell_and_method_has_the_same_bits_on_three_ranks(comd, name, flags, backend):
    flags = f"{job(name)} {flags} --swap-temp 2000 --swap-every 3 --swap-trials 9 -N 12"
    alone, shared = comd(flags), comd(f"{flags} --check full", backend=backend, ranks=3)
    assert (shared.checksum, counts(shared)) == (alone.checksum, counts(alone))
    assert counts(alone)[1] > 0


def test_a_rank_may_have_no_atoms(comd, backend):
    flags = f"{job()} -x 2 -y 2 -z 1 --periodic xy --swap-temp 2000 --swap-every 2 -N 4"
    assert comd(f"{flags} -k 4", ranks=4, backend=backend).checksum == comd(flags).checksum


def test_rows_count_from_the_start_whatever_a_restart_changes(comd, tmp_path):
    flags = "--swap-every 5 --swap-trials 30 --thermostat csvr --thermo t.csv --checkpoint state"
    first = comd(f"{job()} {cube(4)} {flags} -N 20")
    assert first.column("swap_trials") == [0, 60, 120]
    assert first.field("Swaps accepted") == "{1} of {0} trials".format(*counts(first))
    assert first.report["job"]["swap"] == "Cu,Ni"
    second = comd("--restart state -N 10 --swap-trials 7 --swap-temp 900 --thermo t.csv")
    rows = list(csv.DictReader((tmp_path / "t.csv").read_text().splitlines()))
    assert list(rows[0])[-3:] == ["pressure_gpa", "swap_trials", "swap_accepted"]
    assert [int(row["swap_trials"]) for row in rows] == [0, 60, 120, 134]
    assert int(rows[-1]["swap_accepted"]) == counts(second)[1] > counts(first)[1]
    assert "swap_trials" not in comd("--restart state --swap none -N 10").rows[-1]


def test_a_report_has_the_counts_of_rows_that_waited_on_disk(comd):
    run = comd(f"{job()} {cube(1)} --swap-temp 900 --swap-every 100 --swap-trials 2 -n 1 -N 1100")
    assert run.column("swap_trials") == [step // 100 * 2 for step in range(1101)]


def test_only_the_named_elements_trade_places_and_no_heat_is_made(comd, tmp_path):
    flags = f"{job('meam').split(' --swap')[0]} {cube(3)} -N 1"
    plain = comd(f"{flags} --dump plain.xyz")
    swapped = comd(f"{flags} --dump swapped.xyz --swap Ni,Fe --swap-every 1 --swap-temp 5000")
    before, after = elements_in(tmp_path / "plain.xyz"), elements_in(tmp_path / "swapped.xyz")
    assert Counter(before) == Counter(after)
    assert {a + b for a, b in zip(before, after, strict=True) if a != b} == {"NiFe", "FeNi"}
    assert swapped.rows[-1]["kinetic_energy"] == pytest.approx(
        plain.rows[-1]["kinetic_energy"], rel=1e-13
    )


def test_the_temperature_follows_the_thermostat(comd):
    flags = f"{job()} {cube(3)} --thermostat csvr --swap-every 10 --swap-trials 300 -N 10"
    ramp = f"{flags} --target-temp 2000 --final-temp 100"
    assert comd(ramp).checksum == comd(f"{ramp} --swap-temp 100").checksum
    assert comd(ramp).checksum != comd(f"{ramp} --swap-temp 2000").checksum


def test_at_zero_kelvin_held_atoms_only_go_downhill(comd):
    flags = f"{cube(3)} --freeze 'z>-1' --swap-temp 0 --swap-every 1 --swap-trials 10 -N 20 -n 1"
    energies = comd(f"{job()} {flags}").column("potential_energy")
    assert energies == sorted(energies, reverse=True)
    assert energies[-1] < energies[0] - 1e-3


def test_an_element_without_atoms_draws_a_warning(comd):
    flags = "--elements Cu,Ni --swap Cu,Ni --swap-temp 500 --swap-every 5 -N 10"
    run = comd(f"{lammps_potential('CuNi.eam.alloy')} {cube(3)} {flags}")
    assert (run.results["verdict"], counts(run)) == ("WARN", (0, 0))
    assert "a turn without trials" in run.results["reasons"][0]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--swap Cu,Ni", "--swap: it needs --swap-temp, or a --thermostat"),
        ("--swap Cu --swap-temp 1", "--swap: it needs two elements or more"),
        ("--swap Cu,Cu --swap-temp 1", "--swap: it names Cu twice"),
        ("--swap Cu,Al --swap-temp 1", "--swap: the element Al is not among those in use, Cu, Ni"),
        ("--swap Cu,Ni --swap-temp -1", "--swap-temp"),
        ("--swap Cu,Ni --swap-temp 1 --swap-every 0", "--swap-every"),
        ("--swap Cu,Ni --swap-temp 1 --swap-trials 1000000001", "--swap-trials"),
        ("--swap-trials 5", "--swap-trials needs --swap"),
        ("--swap Cu,Ni --swap-temp 1 --minimize", "--swap cannot be combined with --minimize"),
    ],
)
def test_bad_input_is_refused(comd, flags, message):
    alloy = f"{lammps_potential('CuNi.eam.alloy')} --composition Cu=0.5,Ni=0.5"
    assert message in comd.refusal(f"{alloy} {cube(2)} {flags}")


@pytest.mark.long
def test_the_manual_s_command_runs(tmp_path):
    lammps_potential("CuNi.eam.alloy")
    text = page("monte-carlo.md")
    output = execute(["bash", "-ec", code(text, "sh")], tmp_path)
    assert code(text, "text").splitlines()[0] in output

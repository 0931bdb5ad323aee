"""MEAM, ADP and pair terms keep the program's promises. tests/python holds them to LAMMPS."""

import shutil

import pytest
from driver import DATA, cube, lammps_potential, quoted
from manual import code, execute, page

FOLDER = f"-e -d {quoted(DATA / 'many-body')}"
MEAM = f"{FOLDER} -p library.meam,NiFeC.meam --meam-elements Ni,FeX,C"
TERMS = "--pair-terms 'lj/cut Ar Ar 0.1 2.6 5 shift, morse Kr * 0.2 1.4 3 5.5 shift'"
JOBS = {
    "meam": f"{MEAM} --composition Ni=0.6,Fe=0.35,C=0.05",
    "adp": f"{FOLDER} -p CuTa.adp --composition Cu=0.7,Ta=0.3 -l 3.85",
    "zbl": "-e --zbl 1.2,2.4",
    "terms": f"{TERMS} --composition Ar=0.5,Kr=0.5 --lattice fcc -l 4.1",
}
MELT = "-x 4 -y 3 -z 5 -T 5000 -D 1 --stress"
STEPS = 120
CHECKSUMS = {
    ("meam", "double"): "f0ffdeb2207f5a76",
    ("meam", "mixed"): "14843b2851a9d2b9",
    ("adp", "double"): "0b448e01892bed84",
    ("adp", "mixed"): "b77ccbcc285c5a86",
    ("zbl", "double"): "a3d364dadc225e0f",
    ("zbl", "mixed"): "2feb50c1297f8dd1",
    ("terms", "double"): "06a277ddd1e5d78a",
    ("terms", "mixed"): "67f698fb167ebc74",
}

each_job = pytest.mark.parametrize("job", JOBS)
each_melt = pytest.mark.parametrize(("job", "precision"), CHECKSUMS)


def melt(job, precision):
    return f"{JOBS[job]} {MELT} --precision {precision}"


@each_melt
def test_every_instruction_set_has_the_same_bits(comd, job, precision, simd):
    run = comd(f"{melt(job, precision)} -N {STEPS} --simd {simd} --check full", threads=2)
    assert (run.results["verdict"], run.checksum) == ("PASS", CHECKSUMS[job, precision])
    assert run.results["list_builds"] > 5


@each_melt
def test_a_relay_of_ranks_and_restarts_has_the_same_bits(comd, job, precision, backend):
    first = comd(f"{melt(job, precision)} -N 37 -S 0.3 --checkpoint state", backend=backend)
    legs = [(4, "-N 43 -i 2 -k 2 --mpi-self-halo"), (3, "-N 40 -j 3 -S 0.02")]
    for ranks, flags in legs:
        run = comd(
            f"--restart state {flags} --checkpoint state --check full", ranks=ranks, backend=backend
        )
        assert run.results["migrations"] > 0
    assert first.results["verdict"] == run.results["verdict"] == "PASS"
    assert run.checksum == CHECKSUMS[job, precision]


@pytest.mark.parametrize("halo", ["peer", "staged"])
def test_shares_return_by_each_transport_of_cuda(comd, cuda, halo):
    run = comd(f"{melt('meam', 'double')} -N {STEPS} --halo {halo}", backend=cuda, ranks=2)
    assert run.checksum == CHECKSUMS["meam", "double"]


def test_shares_return_by_nccl_on_cuda(comd, cuda):
    run = comd(f"{melt('meam', 'double')} -N {STEPS} --halo nccl --mpi-self-halo", backend=cuda)
    assert run.checksum == CHECKSUMS["meam", "double"]


@each_job
@pytest.mark.parametrize(
    "flags",
    [
        f"{cube(1)} -r 0.1 -N 30",  # in which an atom neighbours its own images
        f"{cube(3)} --periodic x --vacuum 9 --thermostat langevin -N 30",
        f"{cube(3)} --strain-rate xy=2,z=0.5 --thermostat csvr --stress -N 30",
        f"{cube(3)} --thermostat nose-hoover --pressure 1 --couple aniso -N 30",
        f"{cube(3)} -r 0.3 --minimize --pressure 0 -N 15",
        f"{cube(3)} -T 60000 --max-move 0.05 --precision mixed -N 30",
    ],
)
def test_any_cell_and_method_has_the_same_bits_on_two_ranks(comd, job, flags, backend):
    flags = f"{JOBS[job]} {flags} --check full"
    assert comd(flags, backend=backend, ranks=2).checksum == comd(flags).checksum


@each_job
def test_the_energy_is_kept_to_second_order_in_the_time_step(comd, job):
    def wander(time_step):
        flags = f"{cube(3)} -T 2000 -D {time_step} -N {80 / time_step:g} -n {2 / time_step:g}"
        energies = comd(f"{JOBS[job]} {flags} --convention lammps").column("total_energy")
        return max(energies) - min(energies)

    assert 3 < wander(1) / wander(0.5) < 5


@pytest.mark.parametrize("convention", ["comd", "lammps"])
def test_a_core_that_no_pair_reaches_changes_nothing(comd, convention):
    flags = f"-e {cube(4)} -N 20 --convention {convention}"
    plain, with_core = comd(flags), comd(f"{flags} --zbl 0.5,1.5")
    assert with_core.field("Potential").startswith("EAM + zbl")
    assert with_core.column("total_energy") == pytest.approx(
        plain.column("total_energy"), abs=1e-10
    )


def test_the_library_gives_the_crystal_and_its_energy(comd):
    run = comd(f"{FOLDER} -p library.meam --meam-elements FeX {cube(3)} -N 0")
    assert run.field("Taken from") == "3 x 3 x 3 bcc cells of 2.87 Angstroms"
    assert (run.field("Element"), run.field("Convention")) == ("Fe, 55.85 amu", "lammps")
    assert run.rows[0]["potential_energy"] == pytest.approx(-4.3, abs=1e-8)
    by_entry = comd(f"{MEAM} --elements FeX {cube(3)} -N 0")
    assert by_entry.rows[0]["potential_energy"] == pytest.approx(
        -4.3, abs=1e-4
    )  # with third neighbours


def test_an_entry_and_its_element_are_one(comd):
    def run(iron, flags=""):
        terms = f"--pair-terms 'morse {iron} {iron} 0.1 1 2 5 shift' --mass {iron}=57"
        return comd(f"{MEAM} --elements {iron} {terms} -N 5 {flags}")

    by_entry = run("FeX", f"{cube(3)} --dump iron.xyz --checkpoint state")
    assert (by_entry.field("Element"), by_entry.checksum) == (
        "Fe, 57 amu",
        run("Fe", cube(3)).checksum,
    )
    assert run("FeX", "--structure iron.xyz").checksum == run("Fe", "--structure iron.xyz").checksum
    assert run("FeX", "--restart state").checksum == run("Fe", f"{cube(3)} -N 10").checksum
    assert "was made with Ni,FeX,C" in comd.refusal("--restart state --meam-elements FeX")


@pytest.mark.parametrize("precision", ["double", "mixed"])
@pytest.mark.parametrize(
    "flags",
    [
        f"{MEAM} --elements Ni",
        f"{FOLDER} -p CuTa.adp",
        f"{FOLDER} -p CuTa.adp --elements Ta",
        "-e --zbl 1,2",
    ],
)
def test_one_element_alone_runs(comd, flags, precision, backend):
    run = comd(f"{flags} {cube(3)} -N 10 --precision {precision} --check full", backend=backend)
    assert run.results["verdict"] == "PASS"


def test_terms_that_are_idle_or_make_the_energy_drift_are_pointed_out(comd):
    argon = f"--pair-terms 'lj/cut Ar Ar 0.03 3.4 8.5' {cube(4)} --lattice fcc -l 5.26 -T 100 -D 5"
    run = comd(f"{argon} --pair-terms 'morse Ar Kr 1 1 1 5'")
    assert "morse Ar Kr 1 1 1 5 (idle" in run.stdout
    assert "or add shift to the pair terms" in run.stdout


def test_adp_is_known_by_its_content(comd):
    shutil.copy(DATA / "many-body/CuTa.adp", comd.folder / "CuTa.eam.alloy")
    run = comd(f"{melt('adp', 'double')} -d . -p CuTa.eam.alloy -N {STEPS} --convention comd")
    assert (run.field("Convention"), run.checksum) == ("lammps", CHECKSUMS["adp", "double"])


def test_a_screen_takes_them(comd, backend):
    flags = f"{melt('meam', 'double')} -N {STEPS} --screen --slow-below 0.01"
    run = comd(f"{flags} --expect-checksum {CHECKSUMS['meam', 'double']}", ranks=2, backend=backend)
    assert [row["checksum"] for row in run.report["screen"]] == [CHECKSUMS["meam", "double"]] * 2


def test_a_restart_refuses_other_parameters(comd):
    shutil.copytree(DATA / "many-body", comd.folder / "pots")
    comd(f"{JOBS['meam']} -d pots {cube(2)} -N 1 --zbl 0.5,1 --checkpoint state")
    assert "was made with zbl * * 0.5 1" in comd.refusal("--restart state --zbl 0.5,1.1")
    with (comd.folder / "pots/NiFeC.meam").open("a") as file:
        file.write("Cmin(1,3,2) = 1.9\n")
    assert "a different potential" in comd.refusal("--restart state")


def test_a_pair_of_elements_without_any_term_draws_a_warning(comd):
    flags = f"-e {cube(3)} -N 0 --composition Cu=0.9,C=0.1 --pair-terms 'morse Cu C 0.1 2 2.2 5'"
    assert "no pair term is given for C and C" in comd(flags).output
    assert comd(f"{flags} --pair-terms 'morse C C 0 1 1 1'").results["verdict"] == "PASS"


@pytest.mark.parametrize(
    ("flags", "phrase"),
    [
        (f"{FOLDER} -p library.meam,NiFeC.meam", "list its entries with --meam-elements"),
        (f"{MEAM} --meam-elements FeX,Ni,C", "line 7: Ec and re of element 1 are those of"),
        (f"{MEAM} --meam-elements Ni,FeX", "line 15: Cmin names the element '3'"),
        (f"{MEAM} --meam-elements Ni,Ni", "each entry only once"),
        (f"{MEAM} --elements Cu", "no element 'Cu'; it has Ni, Fe, C"),
        ("-e --meam-elements Cu", "is no MEAM library"),
        ("--meam-elements Cu", "--meam-elements needs -e"),
        ("--zbl 1,2", "need -e"),
        ("--zbl 1,2 --elements Cu -p Cu_u6.eam", "-p (--potName) needs -e"),
        ("--zbl 1,2 --elements Cu", "pair terms give Cu no lattice"),
        ("-e --zbl 2,1", "the second larger"),
        ("-e --pair-terms 'morse Cu Cu 1 2 5'", "needs D, alpha, r0 and a cutoff"),
        ("-e --pair-terms 'buck Cu Cu 1 2 5'", "one of lj/cut, morse, zbl"),
        ("-e --pair-terms 'lj/cut Cu Xx 1 2 5'", "'Xx' is no element's symbol"),
        ("--pair-terms 'lj/cut Cu Ar 1 2 5'", "none of the pair terms is for the elements in use"),
    ],
)
def test_refusals(comd, flags, phrase):
    assert phrase in comd.refusal(flags)


def test_the_commands_of_the_manual_pass(tmp_path):
    lammps_potential("library.meam")
    commands = code(page("potentials.md"), "sh")
    output = execute(["bash", "-ec", commands], tmp_path)
    assert output.count("Verdict         : PASS") == commands.count("CoMD -") == 6

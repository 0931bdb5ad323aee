"""MEAM, ADP and pair terms, held to LAMMPS and to the gradient of their own energy."""

import itertools
import pickle

import numpy as np
import pytest
from ase.build import bulk
from ase.io import write
from driver import DATA, POTENTIALS
from with_lammps import assert_close, needs_style, run_script

import comd
from comd.ase import EAM

FILES = DATA / "many-body"
BAR = 1 / 1.6021765e6  # eV/Å³, with LAMMPS's constant
MEAM = {
    "potential": [FILES / "library.meam", FILES / "NiFeC.meam"],
    "meam_elements": ["Ni", "FeX", "C"],
}
MEAM_COEFFICIENTS = f"{FILES}/library.meam Ni FeX C {FILES}/NiFeC.meam Ni FeX"
COPPER = POTENTIALS / "CuNi.eam.alloy"
# The elements, the keywords, and LAMMPS's commands.
CASES = {
    "meam": ("Ni Fe C", MEAM, f"pair_style meam\npair_coeff * * {MEAM_COEFFICIENTS} C"),
    "adp": (
        "Cu Ta",
        {"potential": FILES / "CuTa.adp"},
        f"pair_style adp\npair_coeff * * {FILES}/CuTa.adp Cu Ta",
    ),
    "eam and zbl": (
        "Cu Ni",
        {"potential": COPPER, "zbl": (1.5, 2.6)},
        f"""pair_style hybrid/overlay eam/alloy zbl 1.5 2.6
        pair_coeff * * eam/alloy {COPPER} Cu Ni
        pair_coeff 1 1 zbl 29 29
        pair_coeff 1 2 zbl 29 28
        pair_coeff 2 2 zbl 28 28""",
    ),
    "eam and a tool": (
        "Cu C",
        {
            "potential": COPPER,
            "pair_terms": [
                comd.Morse("C", "Cu", 0.09, 2.1, 2.2, 7, shift=True),
                comd.LennardJones("C", "C", 0.01, 2.3, 4, shift=True),
            ],
        },
        f"""pair_style hybrid eam/alloy morse 7 lj/cut 4
        pair_coeff * * eam/alloy {COPPER} Cu NULL
        pair_coeff 1 2 morse 0.09 2.1 2.2
        pair_coeff 2 2 lj/cut 0.01 2.3
        pair_modify shift yes""",
    ),
    "meam and a tool": (
        "Ni Fe Ar",
        MEAM | {"pair_terms": [comd.LennardJones("Ar", "*", 0.02, 2.3, 5)]},
        f"""pair_style hybrid meam lj/cut 5
        pair_coeff * * meam {MEAM_COEFFICIENTS} NULL
        pair_coeff * 3 lj/cut 0.02 2.3""",
    ),
    "terms alone": (
        "Ar Kr",
        {
            "pair_terms": [
                comd.LennardJones("*", "*", 0.1, 2.2, 5, shift=True),
                comd.LennardJones("Kr", "Kr", 0.2, 2.3, 4, shift=True),
                comd.Morse("Ar", "Kr", 0.3, 1.4, 2.8, 6, shift=True),
                comd.Zbl(1, 2.7, "Ar", "Ar", charges=(10.25, 10.25)),
            ]
        },
        """pair_style hybrid/overlay lj/cut 5 morse 6 zbl 1 2.7
        pair_coeff * * lj/cut 0.1 2.2
        pair_coeff 2 2 lj/cut 0.2 2.3 4
        pair_coeff 1 2 morse 0.3 1.4 2.8
        pair_coeff 1 1 zbl 10.25 10.25
        pair_modify shift yes""",
    ),
}

each_case = pytest.mark.parametrize("case", CASES)


def sample(elements, shake=0.12):
    """A shaken alloy with vacancies, in a tilted cell."""
    random = np.random.default_rng(2)
    atoms = bulk("Cu", a=3.7, cubic=True).repeat(3)
    atoms.symbols = random.choice(elements.split(), len(atoms))
    atoms.set_cell(atoms.cell @ [[1, 0, 0], [0.07, 1.02, 0], [-0.05, 0.06, 0.98]], scale_atoms=True)
    atoms.positions += random.normal(0, shake, atoms.positions.shape)
    atoms.wrap()
    return atoms[4:]


def assert_as_in_lammps(folder, atoms, elements, commands):
    write(folder / "data", atoms, format="lammps-data", specorder=elements.split())
    script = f"""
        units metal
        read_data data
        mass * 50
        {commands}
        compute energy all pe/atom
        compute stress all stress/atom NULL virial
        dump atoms all custom 1 dump fx fy fz c_energy c_stress[*]
        dump_modify atoms sort id format float %.17g
        run 0
    """
    run_script(folder, script)
    table = np.loadtxt(folder / "dump", skiprows=9)
    stresses = table[:, [4, 5, 6, 9, 8, 7]] * BAR / atoms.get_volume()
    assert_close(atoms.get_stresses(), stresses)
    assert_close(atoms.get_stress(), stresses.sum(axis=0))
    assert_close(atoms.get_forces(), table[:, :3], 1e-8)
    assert_close(atoms.get_potential_energies(), table[:, 3], 1e-9)


@each_case
def test_each_atom_has_the_energy_force_and_stress_of_lammps(tmp_path, case, backend):
    elements, keywords, commands = CASES[case]
    if "meam" in case:
        needs_style("meam")
    atoms = sample(elements)
    atoms.calc = EAM(**keywords, backend=backend, check="full")
    assert_as_in_lammps(tmp_path, atoms, elements, commands)


NEIGHBORS = {
    "fcc": 12,
    "bcc": 8,
    "hcp": 12,
    "sc": 6,
    "dia": 4,
    "dia3": 4,
    "dim": 1,
    "lin": 2,
    "zig": 2,
    "tri": 2,
}
EDGE_OVER_BOND = {"fcc": 1.414, "bcc": 1.155, "dia": 2.309, "dia3": 2.309}
SCREENING = """rc = 4.2
    Cmin(1,1,1) = 0.3
    Cmin(1,1,2) = 0.35
    Cmin(1,2,1) = 0.6
    Cmin(1,2,2) = 0.8
    Cmin(2,2,1) = 0.25
    Cmin(2,2,2) = 0.4
    theta(1,1) = 110
    theta(1,2) = 105
"""


def every_kind_of_meam():
    """The first element's structure, both elements' ibar, and further parameters."""
    for structure, second in itertools.product(NEIGHBORS, (0, 1)):
        yield structure, 3, f"nn2(1,1)={second}"
    pairs = [*NEIGHBORS, "ch4", "b1", "b2", "l12", "c11"]
    for structure, (second, averaging) in itertools.product(pairs, [(0, 0), (1, 1), (1, 2)]):
        yield (
            "fcc",
            3,
            f"lattce(1,2)={structure};nn2(1,2)={second};ialloy={averaging};delta(1,2)=0.2",
        )
    for form, choice in itertools.product((0, 1, 3, 4, -5), ("mixture_ref_t", "bkgd_dyn", "augt1")):
        yield "hcp", form, f"{choice}=1;nn2(1,1)=1;gsmooth_factor=0.5;emb_lin_neg=1"
    for form in range(3):
        yield "fcc", 0, f"erose_form={form};attrac(1,1)=0.05;repuls(1,1)=0.1;attrac(1,2)=0.02"
    yield "dia", 3, "lattce(1,2)=c11"
    yield "fcc", 3, "Cmax(1,1,1)=0.9;Cmax(1,2,1)=4;Cmin(1,2,2)=3;delr=0.9"
    yield "fcc", 3, "Ec(1,1)=4;re(1,1)=2.6;alpha(1,1)=4;rho0(1)=2;zbl(1,1)=-100;zbl(1,2)=0;augt1=0"


@pytest.mark.parametrize(("structure", "form", "parameters"), list(every_kind_of_meam()))
def test_every_parameter_of_meam_means_what_it_does_in_lammps(
    tmp_path, structure, form, parameters
):
    needs_style("meam")
    edge = 2.5 * EDGE_OVER_BOND.get(structure, 1)
    other, other_edge = ("bcc 8", 2.8) if structure == "dia" else ("dia 4", 5.4)
    (tmp_path / "library").write_text(
        f"""Ni {structure} {NEIGHBORS[structure]} 28 58.7
        5 2.5 1.5 4 1.6 {edge} 4.4 0.9 1 3.1 1.8 -4.3 1 {form}
        Si {other} 14 28
        4.7 4.2 3.5 5 2.6 {other_edge} 4.6 0.8 1 2.1 4.4 -1.3 1.4 {form}
        """
    )
    (tmp_path / "parameters").write_text(SCREENING + parameters.replace(";", "\n") + "\n")
    atoms = sample("Ni Si", shake=0.3)
    atoms.calc = EAM([tmp_path / "library", tmp_path / "parameters"], meam_elements="Ni,Si")
    assert_as_in_lammps(
        tmp_path, atoms, "Ni Si", "pair_style meam\npair_coeff * * library Ni Si parameters Ni Si"
    )


@each_case
def test_forces_and_stress_are_the_gradient_of_the_energy(case):
    elements, keywords, _ = CASES[case]
    atoms = sample(elements)
    atoms.calc = EAM(**keywords)
    forces, stress = atoms.get_forces(), atoms.get_stress(voigt=False)
    assert not forces.sum(axis=0).any()
    random, step = np.random.default_rng(3), 1e-6

    def slope(move=0, strain=0):
        energies = []
        for length in (step, -step):
            other = atoms.copy()
            other.positions += length * move
            other.set_cell(other.cell @ (np.eye(3) + length * strain), scale_atoms=True)
            energies.append(atoms.calc.get_potential_energy(other))
        return (energies[0] - energies[1]) / (2 * step)

    for _ in range(3):
        move, strain = random.normal(size=forces.shape), random.normal(size=(3, 3))
        assert slope(move=move) == pytest.approx(-(forces * move).sum(), abs=1e-4)
        assert slope(strain=strain) == pytest.approx(
            (stress * strain).sum() * atoms.get_volume(), abs=1e-3
        )


def test_a_term_for_any_element_takes_those_of_the_atoms():
    atoms = sample("Ar Kr")
    for_any = EAM(pair_terms=[comd.Morse("*", "*", 0.3, 1.4, 2.8, 5)])
    for_each = EAM(
        pair_terms=[
            comd.Morse(*pair.split(), 0.3, 1.4, 2.8, 5) for pair in ("Ar Ar", "Ar Kr", "Kr Kr")
        ]
    )
    assert for_any.get_potential_energy(atoms) == for_each.get_potential_energy(atoms) < 0


@each_case
def test_mixed_precision_is_close_to_double(case, backend):
    elements, keywords, _ = CASES[case]
    atoms = sample(elements)
    exact, mixed = (EAM(**keywords, precision=p, backend=backend) for p in ("double", "mixed"))
    assert_close(mixed.get_forces(atoms), exact.get_forces(atoms), 1e-4)
    assert_close(mixed.get_stress(atoms), exact.get_stress(atoms), 1e-4)
    assert_close(mixed.get_potential_energy(atoms), exact.get_potential_energy(atoms))


@each_case
def test_a_copy_goes_on_with_the_same_bits(case, backend):
    elements, keywords, _ = CASES[case]
    atoms = sample(elements, shake=0.05)
    run = comd.Simulation(atoms, **keywords, temp=900, dt=0.5, backend=backend)
    run.run(7)
    copy = pickle.loads(pickle.dumps(run))
    assert copy.run(20)["total_energy"][-1] == run.run(20)["total_energy"][-1]
    assert copy.checksum == run.checksum
    calculator = EAM(**keywords)
    assert EAM(**calculator.todict()).get_potential_energy(
        atoms
    ) == calculator.get_potential_energy(atoms)


@each_case
def test_the_forces_between_groups_balance_and_add_up(case, backend):
    elements, keywords, _ = CASES[case]
    run = comd.Simulation(sample(elements), **keywords, temp=0, backend=backend)
    first, second, rest = (
        run.group(f"group{k}", comd.Ids(ids)) for k, ids in enumerate(np.split(run.ids, [30, 70]))
    )

    def force(on, by):
        return run.measure(comd.ForceBetween(by, atoms=on))

    total = run.atoms.get_forces()[:30].sum(axis=0)
    assert np.array_equal(force(first, second) + force(first, rest), total)
    assert np.array_equal(force(first, second), -force(second, first))
    assert np.abs(force(first, second)).min() > 1e-3

"""Monte Carlo samples the weights that it claims, and agrees with LAMMPS."""

import itertools
import pickle
import warnings

import numpy as np
import pytest
from ase import units
from ase.build import bulk
from ase.io import write
from ase.neighborlist import neighbor_list
from driver import DATA
from with_lammps import POTENTIAL, needs_style, run_script

import comd
from comd.ase import EAM

BOLTZMANN = 8.617343e-5
MANY_BODY = DATA / "many-body"
CU_NI = {"potential": POTENTIAL}
ADP = {"potential": MANY_BODY / "CuTa.adp"}
MEAM = {
    "potential": [MANY_BODY / "library.meam", MANY_BODY / "NiFeC.meam"],
    "meam_elements": ["Ni", "FeX", "C"],
}


def crystal(cells, symbols, a=3.57, rattle=0.0):
    atoms = bulk("Cu", a=a, cubic=True).repeat(cells)
    atoms.symbols = np.resize(symbols, len(atoms))
    atoms.rattle(rattle, seed=3)
    return atoms


def held(atoms, **keywords):
    return comd.Simulation(atoms, freeze="z>-9", progress=False, **keywords)


def energies_of(atoms, states, potential):
    keywords = dict(potential)
    atoms = atoms.copy()
    atoms.calc = EAM(keywords.pop("potential"), elements=sorted(set(np.ravel(states))), **keywords)
    found = []
    for state in states:
        atoms.symbols = state
        found.append(atoms.get_potential_energy())
    return np.array(found)


def misfit(atoms, part, energies, exponents, turns, **keywords):
    """χ² for each degree of freedom, of how often the chain is at each level of energy."""
    run = held(atoms, **keywords)
    run.add(part)
    seen = run.run(turns, print_rate=1)["potential_energy"][20:] * len(atoms)
    levels, level_of = np.unique(energies.round(6), return_inverse=True)
    nearest = np.abs(seen[:, None] - levels).argmin(axis=1)
    assert np.abs(seen - levels[nearest]).max() < 1e-5
    found = np.bincount(nearest, minlength=len(levels))

    def against(exponents):
        weights = np.bincount(level_of, np.exp(exponents.min() - exponents))
        expected = weights / weights.sum() * len(seen)
        bins = np.where(expected < 10, -1, np.arange(len(levels))) + 1  # rare ones go together
        wanted, got = np.bincount(bins, expected), np.bincount(bins, found)
        used = wanted > 0
        assert used.sum() >= 6
        return ((got - wanted)[used] ** 2 / wanted[used]).sum() / (used.sum() - 1)

    return against(exponents), against(1.4 * exponents)


def assert_samples(*arguments, **keywords):
    right, too_cold = misfit(*arguments, **keywords)
    assert right < 1.8
    assert too_cold > 2.5


@pytest.mark.parametrize(
    ("potential", "symbols", "a", "kelvin", "turns"),
    [
        (CU_NI, "Cu Cu Cu Cu Ni Ni Ni Ni", 3.57, 900, 3000),
        (ADP, "Cu Cu Cu Cu Cu Cu Ta Ta", 3.85, 4000, 1000),
        (MEAM, "Ni Ni Fe C", 3.5, 3000, 1000),
    ],
    ids=["eam", "adp", "meam"],
)
def test_swaps_in_a_tiny_cell_have_boltzmann_s_weights(potential, symbols, a, kelvin, turns):
    symbols = symbols.split()
    atoms = crystal((len(symbols) // 4, 1, 1), symbols, a, rattle=0.1)
    states = sorted(set(itertools.permutations(symbols)))
    energies = energies_of(atoms, states, potential)
    swap = comd.Swap(sorted(set(symbols)), trials=15, every=1, temperature=kelvin)
    exponents = energies / (BOLTZMANN * kelvin)
    assert_samples(atoms, swap, energies, exponents, turns, backend="openmp", **potential)


def test_so_have_swaps_that_are_drawn_together(backend):
    """Among 144 atoms a draw has two trials, which move both solutes. They go by their distance."""
    atoms = crystal((4, 3, 3), ["Cu"], 3.7)
    states = [["Ta" if k in (0, other) else "Cu" for k in range(144)] for other in range(1, 144)]
    atoms.symbols = states[0]
    tantalum = {"potential": POTENTIAL.with_name("CuTa.eam.alloy")}
    energies = energies_of(atoms, states, tantalum)
    kelvin = np.ptp(energies) / (2.5 * BOLTZMANN)
    swap = comd.Swap(["Cu", "Ta"], trials=20, every=1, temperature=kelvin)
    exponents = energies / (BOLTZMANN * kelvin)
    assert_samples(atoms, swap, energies, exponents, 3000, backend=backend, **tantalum)


@pytest.mark.parametrize("kappa", [0, 5])
def test_changes_of_element_have_the_weights_of_their_ensemble(kappa):
    atoms = crystal((2, 1, 1), ["Cu", "Ni"], rattle=0.1)
    states = np.array(list(itertools.product(["Cu", "Ni"], repeat=8)))
    energies, nickel = energies_of(atoms, states, CU_NI), (states == "Ni").sum(axis=1)
    part = comd.Transmute(
        {"Cu": 0.1, "Ni": -0.75},
        targets={"Ni": 0.25} if kappa else None,
        kappa=kappa,
        trials=25,
        every=1,
        temperature=1200,
    )
    exponents = (energies + 0.85 * nickel) / (BOLTZMANN * 1200)
    exponents += kappa * 8 * (nickel / 8 - 0.25) ** 2
    assert_samples(atoms, part, energies, exponents, 3000, backend="openmp", **CU_NI)


def test_so_have_changes_among_three_elements():
    atoms = crystal((1, 1, 1), ["Ni", "Fe", "C", "Ni"], 3.5, rattle=0.1)
    states = np.array(list(itertools.product(["Ni", "Fe", "C"], repeat=4)))
    energies = energies_of(atoms, states, MEAM)
    potentials = {"Ni": 0, "Fe": 0.2, "C": 1}
    gains = np.vectorize(potentials.get, otypes=[float])(states).sum(axis=1)
    part = comd.Transmute(potentials, trials=15, every=1, temperature=6000)
    exponents = (energies - gains) / (BOLTZMANN * 6000)
    assert_samples(atoms, part, energies, exponents, 1000, backend="openmp", **MEAM)


def mean_and_error(samples):
    """From ten blocks, after the first fifth."""
    blocks = np.array([block.mean() for block in np.array_split(samples[len(samples) // 5 :], 10)])
    return blocks.mean(), blocks.std(ddof=1) / np.sqrt(10)


@pytest.mark.parametrize(
    ("part", "keywords"),
    [
        (comd.Swap(["Cu", "Ni"], trials=100, every=10), "ke yes types 1 2"),
        (
            comd.Transmute({"Cu": 0, "Ni": -0.9}, trials=100, every=10),
            "ke yes semi-grand yes types 1 2 mu 0 -0.9",
        ),
    ],
    ids=["swap", "transmute"],
)
def test_energy_and_order_under_dynamics_are_those_of_lammps(tmp_path, part, keywords):
    needs_style("atom/swap")
    atoms = crystal((3, 3, 3), ["Cu", "Ni"])
    write(tmp_path / "alloy.data", atoms, format="lammps-data", specorder=["Cu", "Ni"])
    output = run_script(
        tmp_path,
        f"""units metal
        read_data alloy.data
        pair_style eam/alloy
        pair_coeff * * {POTENTIAL} Cu Ni
        timestep 0.004
        velocity all create 1600 1
        fix move all nve
        fix bath all langevin 800 800 0.1 2
        fix trials all atom/swap 10 100 3 800 {keywords}
        compute nickel all coord/atom cutoff 3.05 2
        variable unlike atom (type==1)*c_nickel
        compute unlike all reduce sum v_unlike
        thermo_style custom step pe c_unlike
        thermo 10
        run 1000
        """,
    )
    table = np.loadtxt(output.rsplit("Step", 1)[1].split("Loop time")[0].splitlines()[1:])

    run = comd.Simulation(atoms, **CU_NI, dt=4, temp=1600, thermostat="langevin", target_temp=800)
    run.add(part)
    nickel = comd.Coordination(3.05, comd.Element("Ni"), atoms=comd.Element("Cu"))
    run.add(comd.Reduce(nickel, name="unlike"))
    rows = run.run(2000)
    for ours, theirs in [
        (rows["potential_energy"] * 108, table[:, 1]),
        (rows["unlike"], table[:, 2]),
    ]:
        (mean, error), (expected, its_error) = mean_and_error(ours), mean_and_error(theirs)
        assert abs(mean - expected) < 3.5 * np.hypot(error, its_error)


@pytest.mark.parametrize("kind", ["group", "region"])
def test_a_turn_without_steps_keeps_to_its_atoms_and_their_kinetic_energy(backend, kind):
    run = comd.Simulation(crystal(4, ["Cu", "Ni"], rattle=0.03), **CU_NI, backend=backend)
    before, top = run.atoms, comd.Block(z=(8, None))
    inside = np.isin(run.ids, run.select(top))
    chosen = run.group("top", top) if kind == "group" else top
    turn = run.apply(comd.Swap(["Cu", "Ni"], trials=500, temperature=900, atoms=chosen))
    after = run.atoms
    changed = after.numbers != before.numbers
    assert 0 < turn.accepted < turn.trials == 500
    assert (run.step, changed[~inside].sum(), after.numbers.sum()) == (0, 0, before.numbers.sum())
    assert changed.sum() > 20
    np.testing.assert_array_equal(after.positions, before.positions)
    np.testing.assert_allclose(
        after.get_velocities() * np.sqrt(after.get_masses())[:, None],
        before.get_velocities() * np.sqrt(before.get_masses())[:, None],
        1e-12,
    )


def test_each_turn_at_one_step_has_other_random_numbers_and_copies_go_on_alike():
    """At this temperature all trials are accepted, and the same one again would undo the last."""
    run = comd.Simulation(crystal(3, ["Cu"]), **CU_NI)
    change = comd.Transmute({"Cu": 0, "Ni": 0}, trials=1, temperature=1e12)
    run.apply(change)
    twins = [run.copy(), pickle.loads(pickle.dumps(run))]
    for one in [run, *twins]:
        assert [one.apply(change) for _ in range(3)] == [(1, 1)] * 3
    assert run.atoms.symbols.count("Ni") == 4
    assert {twin.checksum for twin in twins} == {run.checksum}


def test_turns_may_alternate_with_minimisations():
    run = comd.Simulation(crystal(4, np.random.default_rng(2).choice(["Cu", "Ni"], 256)), **CU_NI)
    energies = []
    for _ in range(3):
        energies.append(run.minimize()["potential_energy"][-1])
        assert run.apply(comd.Swap(["Cu", "Ni"], trials=50, temperature=0)).accepted > 0
    assert energies[0] > energies[1] > energies[2]


def test_outside_forces_follow_the_swaps(backend, tmp_path):
    """A base whose forces are taken away must stay put, and a restart must find the same bits."""
    run = comd.Simulation(crystal(4, ["Cu", "Ni"]), **CU_NI, backend=backend, dt=2)
    base = run.group("base", comd.Block(z=(None, 4)))
    run.apply(comd.SetVelocity((0, 0, 0), atoms=base))
    run.add(comd.SetForce(atoms=base))
    run.add(comd.Langevin(900, atoms=~base))
    run.add(comd.Swap(["Cu", "Ni"], trials=50, every=4, temperature=comd.Ramp(900, 300, steps=40)))
    first = run.atoms.positions[run.select(base)]
    run.run(20)
    run.save(tmp_path / "state")
    rows = run.run(21)
    np.testing.assert_array_equal(run.atoms.positions[run.select(base)], first)
    twin = comd.Simulation(restart=tmp_path / "state", backend="openmp")
    assert twin.run(21)["swap_accepted"][-1] == rows["swap_accepted"][-1]
    assert (twin.checksum, rows["swap_trials"][-1]) == (run.checksum, 500)


@pytest.mark.parametrize("precision", ["double", "mixed"])
@pytest.mark.parametrize("kind", ["eam", "pair terms"])
def test_a_trial_whose_energy_is_out_of_range_is_rejected(backend, kind, precision, tmp_path):
    """Two small atoms lie 1 Å apart, where no large one has room. Any other trial is accepted."""
    r = np.arange(1, 501) * 0.01
    walls = [4 * 0.01 * (size / np.maximum(r - 0.01, 0.5)) ** 12 for size in (3.4, 3.0, 0.6)]
    if kind == "eam":
        lines = ["", "", "", "2 Ar He", "500 0.01 500 0.01 4.9"]
        for element in ("18 40 5.3 fcc", "2 4 5.3 fcc"):
            lines += [element, *map(str, np.zeros(500)), *map(str, np.exp(-r))]
        lines += [str(value) for wall in walls for value in wall * (r - 0.01)]
        (tmp_path / "gases.eam.alloy").write_text("\n".join(lines))
        potential = {"potential": tmp_path / "gases.eam.alloy"}
    else:
        sizes = {("Ar", "Ar"): 3.4, ("Ar", "He"): 3.0, ("He", "He"): 0.6}
        terms = [comd.LennardJones(*pair, 0.01, size, 4.9) for pair, size in sizes.items()]
        potential = {"pair_terms": terms}
    atoms = crystal(4, ["He", "Ar", "Ar", "Ar"], 5.3)
    atoms.append("He")
    atoms.positions[[0, -1], 0] = -0.5, 0.5
    run = comd.Simulation(atoms, **potential, backend=backend, precision=precision, temp=0)
    turn = run.apply(comd.Swap(["Ar", "He"], trials=2000, temperature=1e12))
    assert 0 < turn.trials - turn.accepted < 150
    assert run.atoms.symbols[[0, -1]].get_chemical_formula() == "He2"


def test_swaps_leave_a_hard_collision_alone(backend):
    atoms = crystal(4, ["Cu", "Ni"])
    velocities = np.zeros((256, 3))
    velocities[0] = 2.4 / units.fs * np.array([0, 1, 1]) / np.sqrt(2)  # 19 keV, at atom 1
    atoms.set_velocities(velocities)
    run = comd.Simulation(atoms, **CU_NI, zbl=[1, 2], max_move=0.02, backend=backend)
    run.add(comd.Swap(["Cu", "Ni"], trials=4, every=2, temperature=900))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", comd.SimulationWarning)  # of densities past the table
        rows = run.run(140, print_rate=2)
    assert 256 * np.ptp(rows["potential_energy"]) > 2 * 2048
    assert rows["swap_trials"][-1] == 280


def test_other_atoms_need_not_have_all_elements_of_a_part():
    run = comd.Simulation(crystal(2, ["Cu"]), **CU_NI)
    run.add(comd.Transmute({"Cu": 0, "Ni": 0}, every=1, temperature=900))
    run.atoms = crystal(3, ["Cu"])
    assert run.run(1)["transmute_accepted"][-1] > 0


def test_the_keywords_are_the_program_s_flags(program):
    crystal = {"nx": 3, "ny": 3, "nz": 3, "composition": {"Cu": 0.5, "Ni": 0.5}}
    run = comd.Simulation(**CU_NI, **crystal, thermostat="csvr", swap=["Cu", "Ni"], swap_every=5)
    rows = run.run(20)
    flags = "-x 3 -y 3 -z 3 --composition Cu=0.5,Ni=0.5 --thermostat csvr --convention lammps"
    assert (
        run.checksum
        == program(f"-e -p {POTENTIAL} {flags} --swap Cu,Ni --swap-every 5 -N 20").checksum
    )
    assert rows["swap_trials"].tolist() == [0, 200, 400]
    assert "swap_trials" not in run.run(5, swap=None)


def test_the_order_of_l12_is_exact(backend):
    run = comd.Simulation(crystal(3, ["Ni", "Cu", "Cu", "Cu"]), **CU_NI, backend=backend)
    run.add(comd.WarrenCowley(["Ni", "Cu"], [3, 4], name="order"))
    rows = run.run(0)
    assert (rows["order_Ni_Cu_1"][0], rows["order_Cu_Ni_2"][0]) == pytest.approx((-1 / 3, 1))
    assert (rows["order_Ni_Ni_1"][0], rows["order_Ni_Ni_2"][0]) == pytest.approx((1, -3))


def test_order_in_a_region_is_what_a_count_of_neighbours_gives(backend):
    elements = ["Ni", "Fe", "C"]
    atoms = crystal(4, np.random.default_rng(1).choice(elements, 256), rattle=0.1)
    run = comd.Simulation(atoms, **MEAM, backend=backend)
    top = comd.Block(z=(6, None))
    inside, symbols = np.isin(run.ids, run.select(top)), np.array(atoms.symbols)
    i, j, distance = neighbor_list("ijd", atoms, 3.9)
    expected = [
        1 - np.mean(symbols[j[shell & inside[i] & (symbols[i] == a)]] == b) / share
        for shell in (distance < 3, distance >= 3)
        for a in elements
        for b, share in ((b, np.mean(symbols[inside] == b)) for b in elements)
    ]
    found = run.measure(comd.WarrenCowley(elements, [3, 3.9], atoms=top))
    np.testing.assert_allclose(found, expected, 0, 1e-12)


@pytest.mark.parametrize(
    ("call", "part", "message"),
    [
        ("add", comd.Swap(["Cu", "Ni"], temperature=9), "acts only once: apply it"),
        ("apply", comd.Swap(["Cu", "Ni"], temperature=9, every=5), "again and again: add it"),
        ("apply", comd.Swap(["Cu", "Ni"]), "it needs a temperature"),
        ("apply", comd.Swap(["Cu", "Ni"], temperature=-1), "never be below 0 K"),
        ("apply", comd.Swap(["Cu", "Ni"], temperature=9, trials=0), "1 to 1,000,000,000 trials"),
        ("apply", comd.Swap(["Cu", "Ni"], temperature=9, atoms=comd.Element("Ni")), "a group"),
        ("apply", comd.Transmute({"Cu": 0, "Al": 0}, temperature=9), "no element"),
        ("apply", comd.Transmute({"Cu": 0, "Ni": 0}, temperature=9, kappa=1), "needs targets"),
        (
            "apply",
            comd.Transmute({"Cu": 0, "Ni": 0}, temperature=9, kappa=1, targets={"Ni": 30}),
            "from 0 to 1",
        ),
        (
            "apply",
            comd.Transmute({"Cu": 0, "Ni": 0}, temperature=0, kappa=1, targets={"Ni": 0.3}),
            "not at 0 K",
        ),
        ("measure", comd.WarrenCowley(["Cu", "Ni"], [4, 3]), "in rising order"),
        ("measure", comd.WarrenCowley(["Cu", "Ni"], [9]), "at most the potential's"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(call, part, message):
    run = comd.Simulation(crystal(2, ["Cu", "Ni"]), **CU_NI)
    before = run.checksum
    with pytest.raises(comd.InputError, match=message):
        getattr(run, call)(part)
    assert run.checksum == before


def test_a_part_cannot_have_the_columns_of_the_keyword():
    run = comd.Simulation(crystal(2, ["Cu", "Ni"]), **CU_NI)
    run.add(comd.Swap(["Cu", "Ni"], every=5, temperature=9))
    with pytest.raises(comd.InputError, match="which has its columns"):
        run.run(1, swap=["Cu", "Ni"], swap_temp=9)

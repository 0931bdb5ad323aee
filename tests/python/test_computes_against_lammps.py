"""Each measurement, region and edit gives what LAMMPS gives."""

import re

import numpy as np
import pytest
from with_lammps import HIGH, LOW, assert_close, lammps, simulation, write_sample

import comd
from comd import Thermometer

pytestmark = pytest.mark.filterwarnings("error::comd.SimulationWarning")

NVE = "fix nve all nve\n"
BARS = 1.6021765e6  # in an eV/Å³
TILTS = (1.5, -0.8, 0.6)
NICKEL = comd.Element("Ni")


def columns(width, name="c_c"):
    return [name] if width == 0 else [f"{name}[{k + 1}]" for k in range(width)]


OF_EACH_ATOM = {
    "pe/atom": (comd.PotentialEnergy(atoms=HIGH), "compute c high pe/atom", 0, 1),
    "ke/atom": (comd.KineticEnergy(), "compute c all ke/atom", 0, 1),
    "stress/atom": (comd.Stress(), "compute c all stress/atom NULL", 6, BARS),
    "its virial": (comd.Stress(kinetic=False), "compute c all stress/atom NULL virial", 6, BARS),
    "displace/atom": (comd.Displacement(), "compute c all displace/atom", 4, 1),
    "unwrapped": (comd.Property("unwrapped"), "compute c all property/atom xu yu zu", 3, 1),
    "position": (comd.Property("position"), "compute c all property/atom x y z", 3, 1),
    "force": (comd.Property("force"), "compute c all property/atom fx fy fz", 3, 1),
    "coord/atom": (comd.Coordination(3.6, NICKEL), "compute c all coord/atom cutoff 3.6 2", 0, 1),
    "centro/atom": (comd.Centrosymmetry(), "compute c all centro/atom fcc", 0, 1),
    "cna/atom": (comd.CommonNeighbors(2.95), "compute c all cna/atom 2.95", 0, 1),
}


@pytest.mark.parametrize("name", OF_EACH_ATOM)
def test_of_each_atom(tmp_path, name):
    compute, commands, width, unit = OF_EACH_ATOM[name]
    write_sample(tmp_path / "sample.data", TILTS, heat=1.6)
    run = simulation(tmp_path)
    run.add(compute)
    run.run(100)
    _, atoms = lammps(tmp_path, NVE + commands, per_atom=columns(width))
    assert len(np.unique(atoms[:, 1])) > 1
    assert_close(run.measure(compute) * unit, atoms[:, 1:].squeeze())


def test_a_mean_for_each_atom(tmp_path):
    write_sample(tmp_path / "sample.data")
    run = simulation(tmp_path)
    mean = run.add(comd.Average(comd.Stress(), 5, 4, interval=50))
    run.run(100)
    commands = NVE + "compute c all stress/atom NULL\nfix f all ave/atom 5 4 50 c_c[*]"
    _, atoms = lammps(tmp_path, commands, per_atom=columns(6, "f_f"))
    assert_close(run.measure(mean) * BARS, atoms[:, 1:])


FLUX = "compute k all ke/atom\ncompute p all pe/atom\ncompute s all stress/atom NULL virial\n"
ENERGY = "compute p all pe/atom\n"
MEAN = "compute t high com\nfix f all ave/time 2 3 10 c_t[*] ave "
NUMBERS = {
    "sum": (
        comd.Reduce(comd.PotentialEnergy(), atoms=LOW),
        ENERGY + "compute c low reduce sum c_p",
    ),
    "mean": (comd.Reduce(comd.PotentialEnergy(), "mean"), ENERGY + "compute c all reduce ave c_p"),
    "min": (comd.Reduce(comd.Property("force"), "min"), "compute c all reduce min fx fy fz"),
    "max": (comd.Reduce(comd.Property("force"), "max"), "compute c all reduce max fx fy fz"),
    "temp": (comd.Temperature(atoms=HIGH, name="t"), "compute c high temp"),
    "temp/com": (comd.Temperature(Thermometer(without_flow=True)), "compute c all temp/com"),
    "temp/partial": (comd.Temperature(Thermometer(axes="y")), "compute c all temp/partial 0 1 0"),
    "temp/region": (
        comd.Temperature(atoms=comd.Block(z=(18, None))),
        "compute c all temp/region high",
    ),
    "com": (comd.CenterOfMass(atoms=HIGH), "compute c high com"),
    "msd": (comd.Msd(atoms=LOW), "compute c low msd"),
    "msd com": (comd.Msd(without_drift=True), "compute c all msd com yes"),
    "msd average": (comd.Msd(average_every=10), "compute c all msd average yes"),
    "msd com average": (
        comd.Msd(without_drift=True, average_every=10, atoms=LOW),
        "compute c low msd com yes average yes",
    ),
    # With EAM, LAMMPS's group/group changes with the skin, and is not the sum of its own forces.
    "from all others": (comd.ForceBetween(~LOW, atoms=LOW), "compute c low reduce sum fx fy fz"),
    "heat/flux": (comd.HeatFlux(), FLUX + "compute c all heat/flux k p s"),
    "ave/time": (comd.Average(comd.CenterOfMass(atoms=HIGH), 2, 3, interval=10), MEAN + "one"),
    "running": (
        comd.Average(comd.CenterOfMass(atoms=HIGH), 2, 3, interval=10, window=0),
        MEAN + "running",
    ),
    "window": (
        comd.Average(comd.CenterOfMass(atoms=HIGH), 2, 3, interval=10, window=3),
        MEAN + "window 3",
    ),
}


@pytest.mark.parametrize("name", NUMBERS)
def test_in_the_rows(tmp_path, name):
    compute, commands = NUMBERS[name]
    upright = "average yes" in commands  # in a triclinic box, LAMMPS's is far from 0 at the start
    commands = "change_box all ortho\n" * upright + commands
    write_sample(tmp_path / "sample.data", (0, 0, 0) if upright else TILTS)
    run = simulation(tmp_path)
    run.add(compute)
    rows = run.run(100)
    (own,) = run.parts
    ours = np.array(
        [values for column, values in rows.items() if (column + "_").startswith(own + "_")]
    )
    names = columns(len(ours) if len(ours) > 1 else 0, "f_f" if "ave/time" in commands else "c_c")
    theirs, _ = lammps(tmp_path, NVE + commands, names)
    assert_close(ours * (1000 if name == "heat/flux" else 1), [theirs[column] for column in names])
    np.testing.assert_array_equal(run.measure(compute), ours[:, -1].squeeze())


def test_the_force_between_two_groups(tmp_path):
    write_sample(tmp_path / "sample.data")
    text = (tmp_path / "sample.data").read_text()
    (tmp_path / "one.data").write_text(re.sub(r"(?m)^(\d+) 2 (?=\S+ \S+ \S+$)", r"\1 1 ", text))
    run = comd.Simulation(structure=tmp_path / "one.data", elements=["Cu", "NULL"])
    low, high = comd.Block(z=(None, 10)), comd.Block(z=(18, None))
    commands = """pair_style lj/cut 5.7875
        pair_coeff * * 0.167 2.315
        compute c low group/group high"""
    theirs, _ = lammps(tmp_path, commands, columns(3), last="run 0")
    assert_close(
        run.measure(comd.ForceBetween(high, atoms=low)), [theirs[c][0] for c in columns(3)]
    )


def last_table(path, rows):
    return np.loadtxt(path.read_text().splitlines()[-rows:])


def test_rdf(tmp_path):
    write_sample(tmp_path / "sample.data")
    run = simulation(tmp_path)
    mean = run.add(comd.Average(comd.Rdf(40, neighbors=NICKEL), 10, 5))
    run.run(100)
    commands = "compute c all rdf 40 * 2\nfix f all ave/time 10 5 50 c_c[*] file t mode vector"
    lammps(tmp_path, NVE + commands + ' format " %.12g"')
    ours = run.measure(mean)
    assert list(ours) == ["r", "g", "coordination"]
    assert_close(np.transpose(list(ours.values())), last_table(tmp_path / "t", 40)[:, 1:])


def test_a_profile(tmp_path):
    write_sample(tmp_path / "sample.data")
    run = simulation(tmp_path)
    profile = comd.Profile("z", 7, comd.KineticEnergy(as_temperature=True))
    mean = run.add(comd.Average(profile, 10, 5))
    run.run(100)
    commands = f"""change_box all ortho
        compute c all chunk/atom bin/1d z lower {17.85 / 7 + 1e-12} units box
        fix f all ave/chunk 10 5 50 c density/number temp file t format " %.12g" """
    lammps(tmp_path, NVE + commands)
    ours, theirs = run.measure(mean), last_table(tmp_path / "t", 7)
    for k, (column, within) in enumerate(
        [("position", 1e-5), ("count", 1e-5), ("density", 1e-6), ("mean", 1e-6)]
    ):
        assert_close(ours[column], theirs[:, 1 + k], within)


BALL = comd.Sphere((4, 9, 14), 6)
SHAPES = "region a sphere 4 9 14 6 units box\nregion b block 0 5 INF INF 8 INF units box\n"
BRICK = comd.Block(x=(0, 5), z=(8, None))


@pytest.mark.parametrize(
    ("region", "command"),
    [
        (~BALL, "sphere 4 9 14 6 side out units box"),
        (comd.Cylinder("y", (4, 14), 5, (4, 11)), "cylinder y 4 14 5 4 11 units box"),
        (comd.Prism((0, 6), (4, 12), (7, 19), 2, -1, 3), "prism 0 6 4 12 7 19 2 -1 3 units box"),
        (comd.Plane((4, 9, 14), (1, -2, 1)), "plane 4 9 14 1 -2 1 units box"),
        (BALL | BRICK, "union 2 a b"),
        (BALL & BRICK, "intersect 2 a b"),
        (~(BALL & BRICK), "intersect 2 a b side out"),
    ],
)
def test_a_region_and_deleting_it(tmp_path, region, command):
    write_sample(tmp_path / "sample.data", TILTS)
    run = simulation(tmp_path)
    inside = run.select(region)
    assert 0 < len(inside) < 320
    assert list(run.apply(comd.DeleteAtoms(atoms=region))) == list(inside)
    commands = f"{SHAPES}region r {command}\ndelete_atoms region r compress no"
    _, atoms = lammps(tmp_path, commands, last="run 0")
    assert list(run.ids + 1) == list(atoms[:, 0])


@pytest.mark.parametrize(
    ("keywords", "lattice"),
    [
        ({"lattice": "fcc", "constant": 3.57}, "fcc 3.57"),
        (
            {"lattice": "hcp", "constant": 2.55, "origin": (0.1, 0.2, 0.3)},
            "hcp 2.55 origin .1 .2 .3",
        ),
        (
            {
                "lattice": "bcc",
                "constant": 2.9,
                "orient_x": (1, 1, 0),
                "orient_y": (-1, 1, 2),
                "orient_z": (1, -1, 1),
            },
            "bcc 2.9 orient x 1 1 0 orient y -1 1 2 orient z 1 -1 1",
        ),
        ({"lattice": "diamond", "constant": 5.5}, "diamond 5.5"),
        (
            {
                "lattice": "custom",
                "constant": 3,
                "edges": [(1, 0, 0), (0.5, 0.9, 0), (0, 0, 1.5)],
                "basis": [(0, 0, 0), (0.5, 0.5, 0.5)],
            },
            "custom 3 a2 0.5 0.9 0 a3 0 0 1.5 basis 0 0 0 basis 0.5 0.5 0.5",
        ),
    ],
)
def test_creating_atoms_on_a_lattice(tmp_path, keywords, lattice):
    write_sample(tmp_path / "sample.data")
    run = simulation(tmp_path, "p f p")
    run.apply(comd.DeleteAtoms(atoms=comd.Block(z=(7, None))))
    region = comd.Block(z=(10, 20)) & comd.Cylinder("z", (9, 9), 6.1)
    ids = run.apply(comd.CreateOnLattice(region=region, element="Ni", groups=[HIGH], **keywords))
    commands = f"""region gone block INF INF INF INF 7 INF units box
        delete_atoms region gone compress no
        lattice {lattice}
        region new cylinder z 9 9 6.1 10 20 units box
        create_atoms 2 region new"""
    _, atoms = lammps(tmp_path, commands, per_atom="xyz", boundary="p f p", last="run 0")
    assert list(run.ids + 1) == list(atoms[:, 0])
    assert_close(run.measure(comd.Property("position")), atoms[:, 1:], 1e-12)
    assert list(run.select(HIGH & NICKEL)) == list(ids)


def test_deleting_overlaps(tmp_path):
    write_sample(tmp_path / "sample.data")
    run = simulation(tmp_path)
    places = run.measure(comd.Property("position"))[[4, 151, 319]] + [0.1, 0, 0.7]
    for place in places:
        run.apply(comd.CreateAt(place, element="Ni"))
    gone = run.apply(comd.DeleteOverlaps(1.9, NICKEL, atoms=comd.Element("Cu")))
    commands = [f"create_atoms 2 single {x} {y} {z} units box" for x, y, z in places]
    commands += ["group a type 1", "group b type 2", "delete_atoms overlap 1.9 a b compress no"]
    _, atoms = lammps(tmp_path, "\n".join(commands), last="run 0")
    assert len(gone) >= 3
    assert list(run.ids + 1) == list(atoms[:, 0])

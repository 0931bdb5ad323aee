"""Tilted, rotated and open boxes, their stress, and held atoms."""

import numpy as np
import pytest
from driver import DATA, cube, fault_file, lammps_potential, mishin_copper
from samples import BOLTZMANN, assert_close, fcc_sites, read_frames, write_xyz

GPA = 160.2176565  # in one eV/Å³
EDGE = 3.615
PRIMITIVE = EDGE / 2 * np.array([[0, 1, 1], [1, 0, 1], [1, 1, 0]])
COMPONENTS = {"xx": (0, 0), "yy": (1, 1), "zz": (2, 2), "xy": (0, 1), "xz": (0, 2), "yz": (1, 2)}
BOX_COLUMNS = ["lx", "ly", "lz", "xy", "xz", "yz", "volume", *(f"p{name}" for name in COMPONENTS)]


def energy(run):
    return run.rows[0]["potential_energy"]


def rotation(seed):
    """It may also mirror."""
    return np.linalg.qr(np.random.default_rng(seed).normal(size=(3, 3)))[0]


class Alloy:
    """108 atoms of Cu and Ni off their sites, in a tilted cell."""

    def __init__(self):
        random = np.random.default_rng(1)
        self.species = random.choice(["Cu", "Ni"], 108)
        self.cell = 3 * 3.57 * np.array([[1, 0, 0], [0.09, 1.01, 0], [-0.06, 0.08, 0.98]])
        self.positions = fcc_sites(3) / 3 @ self.cell + random.normal(0, 0.08, (108, 3))

    def flags(self, comd, matrix=None):
        """With the cell and the atoms taken through `matrix`."""
        matrix = np.eye(3) if matrix is None else matrix
        path = comd.folder / "alloy.xyz"
        structure = write_xyz(path, self.species, self.positions @ matrix.T, self.cell @ matrix.T)
        return f"{lammps_potential('CuNi.eam.alloy')} --convention lammps {structure} -T 0 -N 0"


@pytest.mark.parametrize("ranks", [None, 3])
@pytest.mark.parametrize(
    ("name", "lammps"), [("tilted.data", -3.5295952981), ("slab.xyz", -3.2584014542)]
)
def test_energies_are_those_of_lammps(comd, backend, name, lammps, ranks):
    run = comd(f"{mishin_copper()} {fault_file(name)}", backend=backend, ranks=ranks)
    assert run.results["verdict"] == "PASS"
    assert_close(energy(run), lammps, 1e-9)


@pytest.mark.parametrize(
    "cell",
    [
        PRIMITIVE,
        PRIMITIVE[::-1],
        PRIMITIVE @ rotation(3),
        [[1, 0, 0], [7, 1, 0], [-4, 9, 1]] @ PRIMITIVE,
    ],
    ids=["plain", "left-handed", "rotated", "steep"],
)
def test_one_primitive_cell_is_the_crystal(comd, backend, cell):
    crystal = comd(f"-e {cube(3)} -N 0 -T 0")
    structure = write_xyz(comd.folder / "cell.xyz", ["Cu"], [[0.3, -9, 2]], cell)
    for flags in ("", "--replicate 2,3,1"):
        run = comd(f"-e {structure} -T 0 -N 3 {flags}", backend=backend)
        assert_close(energy(run), energy(crystal), 1e-10)
        assert_close(run.rows[0]["pressure_gpa"], crystal.rows[0]["pressure_gpa"], 1e-6)


@pytest.mark.long
@pytest.mark.parametrize(("precision", "within"), [("double", 2e-6), ("mixed", 2e-3)])
def test_the_stress_is_the_derivative_of_the_energy(comd, backend, precision, within):
    alloy = Alloy()
    [row] = comd(f"{alloy.flags(comd)} --stress --precision {precision}", backend=backend).rows
    assert_close(row["volume"], np.linalg.det(alloy.cell), 1e-5)
    for name, place in COMPONENTS.items():
        strain = np.zeros((3, 3))
        strain[place] = 2e-5
        above, below = (energy(comd(alloy.flags(comd, np.eye(3) + s))) for s in (strain, -strain))
        assert abs(row[f"p{name}"]) > 0.1
        assert_close(row[f"p{name}"], -108 * (above - below) / 4e-5 / row["volume"] * GPA, within)


@pytest.mark.parametrize("seed", [1, 2, 4])
def test_files_see_a_rotated_cell_as_it_lay(comd, seed):
    alloy, turn = Alloy(), rotation(seed)
    comd(f"{alloy.flags(comd)} --stress --dump upright.xyz")
    [row] = comd(f"{alloy.flags(comd, turn)} --stress --dump turned.xyz").rows
    [upright], [turned] = (read_frames(comd.folder / f"{n}.xyz") for n in ("upright", "turned"))
    assert_close(turned.matrix("Lattice"), alloy.cell @ turn.T, 1e-10)
    assert_close(turned["pos"], upright["pos"] @ turn.T, 1e-9)
    assert_close(turned["forces"], upright["forces"] @ turn.T, 1e-8)
    stress = turned.matrix("stress")
    assert_close(stress, turn @ upright.matrix("stress") @ turn.T, 1e-9)
    assert_close(turned["stresses"].sum(axis=0), stress.flat[[0, 4, 8, 5, 2, 1]], 1e-8)
    for name, place in COMPONENTS.items():
        assert_close(row[f"p{name}"], -GPA * stress[place], 1e-6)


def test_rows_gain_the_box_and_the_pressure_tensor(comd):
    plain = comd(f"-e {cube(3)} -N 20 --thermo plain.csv")
    run = comd(f"-e {cube(3)} -N 20 --stress --thermo stress.csv")
    assert run.checksum == plain.checksum
    assert list(run.rows[0]) == [*plain.rows[0], *BOX_COLUMNS]
    before, after = ((comd.folder / f"{n}.csv").read_text().split()[0] for n in ("plain", "stress"))
    assert after.split(",") == before.split(",") + BOX_COLUMNS
    for row in run.rows:
        assert_close((row["pxx"] + row["pyy"] + row["pzz"]) / 3, row["pressure_gpa"], 1e-6)


def test_an_open_axis_is_a_vacuum_without_end(comd, backend):
    flags = f"-e {cube(3)} -T 900"
    slab = comd(f"{flags} --periodic xy", backend=backend)
    assert_close(
        slab.column("potential_energy"),
        comd(f"{flags} --vacuum 30").column("potential_energy"),
        1e-9,
    )


def test_a_cluster_needs_no_box(comd, backend):
    sites = EDGE * fcc_sites(2) - 20
    boxed = comd(f"-e {write_xyz(comd.folder / 'a.xyz', ['Cu'] * 32, sites, 50 * np.eye(3))}")
    cluster = write_xyz(comd.folder / "b.xyz", ["Cu"] * 32, sites, keys="32 atoms of copper")
    run = comd(f"-e {cluster} --dump out.xyz", backend=backend, ranks=2)
    assert run.results["verdict"] == "PASS"
    assert_close(run.column("potential_energy"), boxed.column("potential_energy"), 1e-9)
    [frame] = read_frames(comd.folder / "out.xyz")
    assert frame.keys["pbc"] == "F F F"
    assert_close(frame["pos"], sites, 1)


def test_a_cluster_may_boil_away(comd, backend):
    flags = f"{mishin_copper()} {cube(2)} --periodic none -T 40000 -N 3000 -n 500 --dump out.xyz"
    run = comd(flags, backend=backend, ranks=3)
    assert np.ptp(read_frames(comd.folder / "out.xyz")[0]["pos"]) > 100
    assert run.rows == comd(flags).rows


@pytest.mark.parametrize(
    "method", ["", "--thermostat langevin", "--thermostat csvr", "--minimize -T 0"]
)
def test_frozen_atoms_stay_and_do_not_count(comd, backend, method):
    freeze = "--freeze 'z<2' --freeze '7<x<9'"
    flags = f"-e {cube(3)} --periodic xy {freeze} -N 40 --dump out.xyz --dump-every 40 {method}"
    run = comd(flags, backend=backend, ranks=2)
    first, *_, last = read_frames(comd.folder / "out.xyz")
    x, _, z = first["pos"].T
    held = (z < 2) | ((x > 7) & (x < 9))
    assert held.sum() == 18 + 15
    assert np.array_equal(last["move_mask"] == "F", held)
    assert np.array_equal((last["pos"] == first["pos"]).all(axis=1), held)
    for row in run.rows:
        assert row["temperature"] * 1.5 * BOLTZMANN * 75 == pytest.approx(
            108 * row["kinetic_energy"]
        )
    assert run.rows[0]["temperature"] == pytest.approx(0 if "minimize" in method else 600)


def test_a_file_holds_atoms_wholly(comd):
    comd(f"{mishin_copper()} {fault_file('frozen.xyz')} --dump out.xyz --dump-every 100")
    first, last = read_frames(comd.folder / "out.xyz")
    held = [
        line.endswith("F") for line in (DATA / "faults/frozen.xyz").read_text().splitlines()[2:]
    ]
    assert list((last["pos"] == first["pos"]).all(axis=1)) == held


def test_ase_holds_atoms_by_axis_and_reads_that_back(comd, ase_io):
    from ase.build import bulk
    from ase.constraints import FixCartesian

    atoms = bulk("Cu", cubic=True, a=EDGE) * 2
    atoms.translate([0.5, 0.5, 0.5])
    atoms.constraints = [FixCartesian(k, mask=(False, False, True)) for k in range(8)]
    ase_io.write(comd.folder / "in.xyz", atoms, columns=["symbols", "positions", "move_mask"])
    comd("-e --structure in.xyz --dump out.xyz")
    moved = ase_io.read(comd.folder / "out.xyz")
    still = np.abs(moved.positions - atoms.positions) < 1e-7
    assert np.array_equal(np.argwhere(still), [[k, 2] for k in range(8)])
    assert np.array_equal(moved.get_forces() == 0, still)

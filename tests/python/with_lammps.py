"""The same sample in a Simulation and in LAMMPS."""

import shutil
import subprocess

import numpy as np
import pytest
from ase.build import bulk
from driver import POTENTIALS

import comd

POTENTIAL = POTENTIALS / "CuNi.eam.alloy"
CORNER = np.array([-3.0, 2.0, 5.0])
EDGES = 3.57 * np.array([4, 4, 5])
BAR = 1e-4  # GPa
LOW, HIGH = comd.Group("low"), comd.Group("high")
TOP = CORNER[2] + EDGES[2]


def write_sample(path, tilt=(0, 0, 0), heat=1.0):
    """320 atoms of a shaken alloy that drifts, in a box whose corner is not at zero."""
    random = np.random.default_rng(5)
    fractions = bulk("Cu", a=1, cubic=True).repeat((4, 4, 5)).get_scaled_positions() + 0.04
    cell = np.diag(EDGES)
    cell[1, 0], cell[2, 0], cell[2, 1] = tilt
    places = CORNER + fractions @ cell + random.normal(0, 0.04, fractions.shape)
    velocities = heat * (random.normal(0, 2.5, places.shape) + np.array([0.3, -0.2, 0.1]))
    lines = ["sample", "", f"{len(places)} atoms", "2 atom types"]
    lines += [f"{CORNER[k]} {CORNER[k] + EDGES[k]} {a}lo {a}hi" for k, a in enumerate("xyz")]
    lines += ["{} {} {} xy xz yz".format(*tilt), "", "Atoms", ""]
    lines += [f"{k + 1} {1 + (k % 3 == 0)} {x} {y} {z}" for k, (x, y, z) in enumerate(places)]
    lines += ["", "Velocities", ""]
    lines += [f"{k + 1} {x} {y} {z}" for k, (x, y, z) in enumerate(velocities)]
    path.write_text("\n".join(lines) + "\n")


def simulation(folder, boundary="p p p", **keywords):
    periodic = "".join(a for a, b in zip("xyz", boundary.split(), strict=True) if b == "p")
    run = comd.Simulation(
        structure=folder / "sample.data",
        potential=POTENTIAL,
        elements=["Cu", "Ni"],
        periodic=periodic or "none",
        dt=2,
        **keywords,
    )
    run.group("low", comd.Block(z=(None, 10)))
    run.group("high", comd.Block(z=(18, None)))
    return run


def run_script(folder, script):
    """Returns what LAMMPS prints."""
    if not shutil.which("lmp"):
        pytest.skip("LAMMPS's lmp is not on the PATH")
    done = subprocess.run(
        ["lmp", "-log", "none"],
        input=script,
        cwd=folder,
        text=True,
        capture_output=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout
    return done.stdout


def lammps(folder, commands, columns=(), per_atom=(), boundary="p p p", last="run 100"):
    """Returns its rows as a dictionary, and a table of its last atoms in order of id."""
    columns = ["step", *columns]
    script = f"""
        units metal
        boundary {boundary}
        read_data sample.data
        pair_style eam/alloy
        pair_coeff * * {POTENTIAL} Cu Ni
        neighbor 0.0 bin
        neigh_modify every 1 delay 0 check no
        timestep 0.002
        region low block INF INF INF INF INF 10 units box
        region high block INF INF INF INF 18 INF units box
        group low region low
        group high region high
        group rest subtract all low
        {commands}
        thermo 10
        thermo_style custom {" ".join(columns)}
        thermo_modify format float %.15g lost ignore
        dump atoms all custom 100 atoms.dump id {" ".join(per_atom)}
        dump_modify atoms sort id format float %.17g
        {last}
    """
    output = run_script(folder, script)
    table = output.rsplit("Step", 1)[1].split("Loop time")[0].splitlines()[1:]
    rows = np.array([line.split() for line in table if not line.startswith("WARN")], float)
    frame = (folder / "atoms.dump").read_text().rsplit("ITEM: ATOMS", 1)[1].splitlines()[1:]
    return dict(zip(columns, rows.T, strict=True)), np.loadtxt(frame, ndmin=2)


def needs_style(style):
    if style not in subprocess.getoutput("lmp -h").split():
        pytest.skip(f"this LAMMPS was built without {style}")


def assert_close(found, expected, within=1e-6, least=1e-3):
    """As a share of the largest value, or of `least`."""
    np.testing.assert_allclose(found, expected, 0, within * max(np.abs(expected).max(), least))

"""Each fix follows LAMMPS's rows and atoms to 1e-6 over 100 steps, or reaches its minimum."""

import subprocess
from typing import NamedTuple

import numpy as np
import pytest
from with_lammps import (
    BAR,
    HIGH,
    LOW,
    TOP,
    assert_close,
    lammps,
    needs_style,
    simulation,
    write_sample,
)

import comd
from comd import Linear, Oscillation, Ramp, Thermometer

pytestmark = pytest.mark.filterwarnings("error::comd.SimulationWarning")

NVE = "fix nve all nve\n"
SLAB = "p p f"
TILTS = (1.5, -0.8, 0.6)
WARMING = Ramp(300, 600, steps=100)
SQUEEZE = Ramp(0, 2, time=200)


class Case(NamedTuple):
    parts: list
    commands: str
    reports: tuple = ()  # our column, LAMMPS's, and the factor from theirs to ours
    boundary: str = "p p p"
    tilt: tuple = (0, 0, 0)


def pushes(name, first=1, sign=-1):
    return tuple((f"{name}_f{a}", f"f_f[{first + k}]", sign) for k, a in enumerate("xyz"))


def wall(style, numbers, **keywords):
    part = comd.Wall("zlo", Linear(3, 0.001), style=style, cutoff=4, **keywords)
    commands = f"{NVE}variable z equal 3+time\nfix f all wall/{style} zlo v_z {numbers} 4 units box"
    return Case([part], commands, (("wall_energy", "f_f", 1), ("wall_fz", "f_f[1]", -1)), SLAB)


def deform(commands, tilt=(0, 0, 0), **keywords):
    return Case(
        [comd.Deform(**keywords)], f"{NVE}fix f all deform 1 {commands} units box", tilt=tilt
    )


CASES = {
    "nve of a group": Case([comd.ConstantEnergy(atoms=~LOW)], "fix f rest nve"),
    "nve/limit": Case([comd.ConstantEnergy(0.008)], "fix f all nve/limit 0.008"),
    "nvt": Case([comd.NoseHoover(WARMING, 50)], "fix f all nvt temp 300 600 0.05"),
    "nvt, drag": Case(
        [comd.NoseHoover(900, 40, drag=0.7, chain=5)],
        "fix f all nvt temp 900 900 0.04 drag 0.7 tchain 5",
    ),
    "two groups": Case(
        [comd.NoseHoover(200, 30, atoms=LOW, chain=1), comd.NoseHoover(800, atoms=~LOW)],
        "fix a low nvt temp 200 200 0.03 tchain 1\nfix b rest nvt temp 800 800 0.1",
    ),
    "nvt without the flow": Case(
        [comd.NoseHoover(600, 50, thermometer=Thermometer(without_flow=True))],
        "compute t all temp/com\nfix f all nvt temp 600 600 0.05\nfix_modify f temp t",
    ),
    "nvt along some axes": Case(
        [comd.NoseHoover(600, 50, thermometer=Thermometer(axes="xz"))],
        "compute t all temp/partial 1 0 1\nfix f all nvt temp 600 600 0.05\nfix_modify f temp t",
    ),
    "npt iso": Case(
        [comd.NoseHoover(WARMING, 50, pressure=SQUEEZE, pressure_damping=300)],
        "fix f all npt temp 300 600 0.05 iso 0 20000 0.3",
        tilt=TILTS,
    ),
    "npt aniso, drag": Case(
        [comd.NoseHoover(500, pressure=1, tied="", pressure_damping=200, drag=1)],
        "fix f all npt temp 500 500 0.1 aniso 10000 10000 0.2 drag 1",
    ),
    "npt by component": Case(
        [
            comd.NoseHoover(
                500,
                pressure={"x": -1, "y": -1, "z": SQUEEZE},
                tied="xy",
                pressure_damping={"x": 300, "y": 300, "z": 500},
                pressure_chain=0,
                mtk=False,
            )
        ],
        "fix f all npt temp 500 500 0.1 x -1e4 -1e4 0.3 y -1e4 -1e4 0.3 z 0 2e4 0.5 couple xy"
        " pchain 0 mtk no",
    ),
    "npt with tilts": Case(
        [
            comd.NoseHoover(
                500,
                pressure={"x": 0, "y": 1, "z": 0, "xy": 0.5, "xz": 0, "yz": -0.3},
                pressure_damping=400,
            )
        ],
        "fix f all npt temp 500 500 0.1 x 0 0 0.4 y 1e4 1e4 0.4 z 0 0 0.4 xy 5e3 5e3 0.4"
        " xz 0 0 0.4 yz -3e3 -3e3 0.4",
        tilt=TILTS,
    ),
    "npt of a group": Case(
        [comd.ConstantEnergy(atoms=LOW), comd.NoseHoover(500, pressure=0, atoms=~LOW)],
        "fix a low nve\nfix f rest npt temp 500 500 0.1 iso 0 0 1",
    ),
    "nph": Case(
        [comd.NoseHoover(pressure=2, pressure_damping=500)], "fix f all nph iso 2e4 2e4 0.5"
    ),
    "a tensile test": Case(
        [comd.NoseHoover(300, pressure={"y": 0, "z": 0}, drag=1), comd.Deform(rate={"x": 0.1})],
        "fix a all npt temp 300 300 0.1 y 0 0 1 z 0 0 1 drag 1\n"
        "fix f all deform 1 x erate 0.1 units box remap x",
    ),
    "npt of a wire": Case(
        [comd.ShrinkWrap("xy", "xy"), comd.NoseHoover(300, pressure={"z": 0.5})],
        "fix f all npt temp 300 300 0.1 z 5e3 5e3 1",
        boundary="s s p",
    ),
    "temp/rescale": Case(
        [comd.TemperatureRescale(WARMING, every=5, window=20, fraction=0.6, atoms=HIGH)],
        NVE + "fix f high temp/rescale 5 300 600 20 0.6",
        (("temperature_rescale_work", "f_f", -1),),
    ),
    "temp/berendsen": Case(
        [comd.TemperatureBerendsen(900, 60, thermometer=Thermometer(without_flow=True))],
        NVE + "compute t all temp/com\nfix f all temp/berendsen 900 900 0.06\nfix_modify f temp t",
        (("temperature_berendsen_work", "f_f", -1),),
    ),
    "press/berendsen": Case(
        [comd.PressureBerendsen(SQUEEZE, 100, modulus=140)],
        NVE + "change_box all ortho\nfix f all press/berendsen iso 0 2e4 0.1 modulus 1.4e6",
    ),
    "press/berendsen by axis": Case(
        [comd.PressureBerendsen({"x": 1, "z": -1}, 100)],
        NVE
        + "change_box all ortho\n"
        + "fix f all press/berendsen x 1e4 1e4 0.1 z -1e4 -1e4 0.1 modulus 1e6",
    ),
    "langevin without noise": Case(
        [comd.Langevin(0, 150, atoms=LOW)], NVE + "fix f low langevin 0 0 0.15 1"
    ),
    "deform by rates": deform(
        "x erate 0.2 y trate -0.1 xz erate 0.1",
        TILTS,
        rate={"x": 0.2, "xz": 0.1},
        true_rate={"y": -0.1},
    ),
    "deform by lengths": deform(
        "x final -3.2 11.48 y delta -0.1 0.1 z wiggle 0.3 0.15",
        length={"x": Ramp(14.28, 14.68, steps=100)},
        change={"y": Ramp(0, 0.2, steps=100), "z": Oscillation(0.3, 150)},
    ),
    "deform at one volume": deform("z erate 0.2 x volume y volume", rate={"z": 0.2}, volume="xy"),
    "deform without the atoms": deform("z erate 0.05 remap none", rate={"z": 0.05}, remap="none"),
    "deform with a flow": deform("xy erate 0.05 remap v", rate={"xy": 0.05}, remap="v"),
    "setforce": Case(
        [comd.SetForce((0, None, Linear(0.01, 1e-4)), atoms=LOW)],
        NVE + "variable z equal 0.01+0.1*time\nfix f low setforce 0 NULL v_z",
        (("set_force_fx", "f_f[1]", -1),),
    ),
    "addforce": Case(
        [comd.AddForce((0.02, 0, -0.03), atoms=HIGH)],
        NVE + "fix f high addforce 0.02 0 -0.03",
        (("add_force_energy", "f_f", 1),),
    ),
    "addforce in a region": Case(
        [comd.AddForce((0.05, 0, 0), every=2, atoms=comd.Sphere((4, 9, 14), 5))],
        NVE + "region r sphere 4 9 14 5 units box\nfix f all addforce 0.05 0 0 every 2 region r",
    ),
    "aveforce": Case(
        [comd.AverageForce((None, 0, 0.02), atoms=HIGH)], NVE + "fix f high aveforce NULL 0 0.02"
    ),
    "move linear": Case(
        [comd.Move((Linear(0, 0.002), None, 0), atoms=LOW)],
        "fix a rest nve\nfix f low move linear 2 NULL 0 units box",
    ),
    "move wiggle": Case(
        [comd.Move((0, Oscillation(0.2, 300), 0), atoms=LOW)],
        "fix a rest nve\nfix f low move wiggle 0 0.2 0 0.3 units box",
    ),
    "move rotate": Case(
        [comd.Rotate((4, 9, 0), (0, 0.2, 1), 20000, atoms=LOW)],
        "fix a rest nve\nfix f low move rotate 4 9 0 0 0.2 1 20 units box",
        boundary="f f f",
    ),
    "a sphere": Case(
        [comd.Indenter(5, (-2, 9, Linear(TOP + 3.5, -0.005)), 5)],
        f"{NVE}variable z equal {TOP + 3.5}-5*time\nfix f all indent 5 sphere -2 9 v_z 5 units box",
        (("indenter_energy", "f_f", 1), *pushes("indenter")),
        SLAB,
    ),
    "a cylinder": Case(
        [
            comd.ShrinkWrap("xy", "xy"),
            comd.Indenter(2, (4, 9, None), Ramp(9.5, 8.5, time=200), "inside"),
        ],
        NVE
        + "variable r equal 9.5-5*time\nfix f all indent 2 cylinder z 4 9 v_r side in units box",
        (("indenter_energy", "f_f", 1), *pushes("indenter")[:2]),
        "s s p",
    ),
    "a plane": Case(
        [comd.Indenter(3, (None, None, TOP - 1.4), side="below")],
        f"{NVE}fix f all indent 3 plane z {TOP - 1.4} hi units box",
        (("indenter_energy", "f_f", 1), pushes("indenter")[2]),
        SLAB,
    ),
    "wall/harmonic": wall("harmonic", "0.1 1", epsilon=0.1),
    "wall/lj93": wall("lj93", "0.2 3", epsilon=0.2, sigma=3),
    "wall/lj126": wall("lj126", "0.05 2.5", epsilon=0.05, sigma=2.5),
    "wall/lj1043": wall("lj1043", "0.02 2.8", epsilon=0.02, sigma=2.8),
    "wall/morse": wall("morse", "0.2 1.3 2.9", epsilon=0.2, alpha=1.3, sigma=2.9),
    "wall/reflect": Case(
        [comd.ReflectingWall("zhi", TOP - 0.92)],
        f"{NVE}fix f all wall/reflect zhi {TOP - 0.92} units box",
        boundary=SLAB,
    ),
    "spring/self": Case(
        [comd.Spring(3, "xz", atoms=HIGH)],
        NVE + "fix f high spring/self 3 xz",
        (("spring_energy", "f_f", 1),),
    ),
    "viscous": Case([comd.Viscous(30, atoms=LOW)], NVE + "fix f low viscous 0.03"),
    "heat": Case(
        [comd.Heat(0.01, 4, atoms=HIGH), comd.Heat(-0.004, atoms=LOW)],
        NVE + "fix a high heat 4 10\nfix b low heat 1 -4",
    ),
    "momentum": Case(
        [comd.Momentum(6, linear="xy", angular=True, rescale=True, atoms=HIGH)],
        NVE + "fix f high momentum 6 linear 1 1 0 angular rescale",
    ),
    "recenter": Case(
        [comd.Recenter("xz", center=(None, None, 19), shifted=~comd.Ids([]), atoms=HIGH)],
        NVE + "fix f high recenter INIT NULL 19 shift all units box",
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_rows_and_atoms(tmp_path, name):
    case = CASES[name]
    write_sample(tmp_path / "sample.data", case.tilt)
    run = simulation(tmp_path, case.boundary, stress=True)
    for part in case.parts:
        run.add(part)
    ours = run.run(100)

    box = ["lx", "ly", "lz", "xy", "xz", "yz"]
    pressures = ["pxx", "pyy", "pzz", "pxy", "pxz", "pyz"]
    columns = ["pe", "ke", *box, *pressures, *(theirs for _, theirs, _ in case.reports)]
    theirs, atoms = lammps(tmp_path, case.commands, columns, ["vx", "vy", "vz"], case.boundary)
    if name == "wall/morse" and "2021" in subprocess.getoutput("lmp -h").split("\n\n")[0]:
        # That release divides this force by the distance. The drift check holds ours to its energy.
        assert_close(ours["wall_energy"][0], theirs["f_f"][0])
        return
    assert_close(ours["potential_energy"] * 320, theirs["pe"], 1e-8)
    assert_close(ours["kinetic_energy"] * 320, theirs["ke"])
    assert_close([ours[edge] for edge in box], [theirs[edge] for edge in box], 1e-7)
    assert_close([ours[part] for part in pressures], [BAR * theirs[part] for part in pressures])
    assert_close(1000 * run.measure(comd.Property("velocity")), atoms[:, 1:])
    for column, other, factor in case.reports:
        assert np.any(theirs[other] != 0)
        assert_close(ours[column], factor * theirs[other])


def test_the_switch_to_an_einstein_crystal(tmp_path):
    write_sample(tmp_path / "sample.data")
    run = simulation(tmp_path)
    run.add(comd.EinsteinSwitch(4, 35, 12, smooth=True, name="ti"))
    ours = run.run(100)
    commands = NVE + "fix f all ti/spring 4 35 12 function 2"
    needs_style("ti/spring")
    theirs, _ = lammps(tmp_path, commands, ["ke", "f_f", "f_f[1]", "f_f[2]"])
    assert_close(ours["kinetic_energy"] * 320, theirs["ke"])
    for column, other in {"energy": "f_f", "lambda": "f_f[1]", "lambda_rate": "f_f[2]"}.items():
        assert_close(ours["ti_" + column][2:], theirs[other][2:])  # theirs has no energy at first


def test_electronic_stopping(tmp_path):
    write_sample(tmp_path / "sample.data")
    energies, powers = [0.01, 0.1, 0.3, 2], [0.01, 0.05, 0.06, 0.2]
    run = simulation(tmp_path)
    run.add(comd.ElectronStopping(0.08, energies, powers, atoms=comd.Element("Cu"), name="e"))
    ours = run.run(100)
    np.savetxt(tmp_path / "table", np.transpose([energies, powers, np.zeros(4)]))
    needs_style("electron/stopping")
    theirs, _ = lammps(tmp_path, NVE + "fix f all electron/stopping 0.08 table", ["ke", "f_f"])
    assert_close(ours["kinetic_energy"] * 320, theirs["ke"])
    assert_close(-ours["e_work"][-1], theirs["f_f"][-1], 0.03)  # theirs is of first order in dt


def test_two_integrators_on_an_atom_draw_a_warning_and_both_act(tmp_path):
    write_sample(tmp_path / "sample.data", heat=0.3)
    run = simulation(tmp_path)
    run.add(comd.ConstantEnergy())
    run.add(comd.ConstantEnergy(atoms=LOW))
    with pytest.warns(comd.SimulationWarning) as caught:
        ours = run.run(100)
    assert f"{len(run.select(LOW))} atoms are moved twice" in str(caught[0].message)
    theirs, _ = lammps(tmp_path, NVE + "fix f low nve", ["ke"])
    assert_close(ours["kinetic_energy"] * 320, theirs["ke"])


@pytest.mark.parametrize(
    ("part", "command"),
    [
        (comd.Langevin(700, 40, zero=True), "langevin 700 700 0.04 1 zero yes"),
        (comd.TemperatureCsvr(700, 40), "temp/csvr 700 700 0.04 1"),
    ],
)
def test_a_random_thermostat_has_the_mean_and_the_spread_of_theirs(tmp_path, part, command):
    write_sample(tmp_path / "sample.data")
    run = simulation(tmp_path)
    run.add(part)
    needs_style(command.split()[0])
    ours = run.run(6000)["kinetic_energy"][50:] * 320
    theirs = lammps(tmp_path, f"{NVE}fix f all {command}", ["ke"], last="run 6000")[0]["ke"][50:]
    assert ours.mean() == pytest.approx(theirs.mean(), rel=0.015)
    assert ours.std() == pytest.approx(theirs.std(), rel=0.2)


HELD = "fix base low setforce 0 0 0\n"
ENERGY = "\nfix_modify f energy yes"
MINIMA = {
    "an indenter": Case(
        [comd.SetForce(atoms=LOW), comd.Indenter(5, (4, 9, TOP + 3.2), 5)],
        f"{HELD}fix f all indent 5 sphere 4 9 {TOP + 3.2} 5 units box{ENERGY}",
        boundary=SLAB,
    ),
    "a pull": Case(
        [comd.SetForce(atoms=LOW), comd.AddForce((0.02, 0, 0.05), atoms=HIGH)],
        f"{HELD}fix f high addforce 0.02 0 0.05{ENERGY}",
        boundary=SLAB,
    ),
    "a rigid layer": Case(
        [comd.SetForce(atoms=LOW), comd.AverageForce((0, 0, 0), atoms=HIGH)],
        f"{HELD}fix f high aveforce 0 0 0",
        boundary=SLAB,
    ),
    "springs and a wall": Case(
        [comd.Spring(2, atoms=HIGH), comd.Wall("zlo", 3, epsilon=0.1, cutoff=4)],
        "fix g high spring/self 2\nfix_modify g energy yes\n"
        f"fix f all wall/harmonic zlo 3 0.1 1 4 units box{ENERGY}",
        boundary=SLAB,
    ),
    "box/relax iso": Case([comd.BoxRelax(1)], "fix f all box/relax iso 1e4"),
    "box/relax by component": Case(
        [comd.BoxRelax({"x": 2, "y": 2, "z": -1}, tied="xy")],
        "fix f all box/relax x 2e4 y 2e4 z -1e4 couple xy nreset 1",
    ),
    "box/relax in shear": Case(
        [comd.BoxRelax({"x": 0, "y": 0, "z": 1, "xy": 0.5, "xz": 0, "yz": 0})],
        "fix f all box/relax x 0 y 0 z 1e4 xy 5e3 xz 0 yz 0",
    ),
}


@pytest.mark.parametrize("minimizer", ["cg", "fire"])
@pytest.mark.parametrize("name", MINIMA)
def test_the_same_minimum(tmp_path, name, minimizer):
    case = MINIMA[name]
    write_sample(tmp_path / "sample.data", heat=0)
    run = simulation(tmp_path, case.boundary)
    for part in case.parts:
        run.add(part)
    ours = run.minimize(minimizer=minimizer, force_tolerance=1e-7, stress=True)
    assert run.converged

    box = ["lx", "ly", "lz", "xy"]
    commands = case.commands + "\ncompute pairs all pe pair"
    again = "minimize 0 1e-8 3000 9000\n" * (12 if "relax" in name else 2)
    theirs, _ = lammps(tmp_path, commands, ["c_pairs", *box], boundary=case.boundary, last=again)
    assert_close(ours["potential_energy"][-1] * 320, theirs["c_pairs"][-1])
    assert_close([ours[edge][-1] for edge in box], [theirs[edge][-1] for edge in box], 1e-5)

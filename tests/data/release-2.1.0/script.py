"""A study as a user of release 2.1.0 wrote it. script.txt is what it printed there."""

import ase.io
from ase.build import bulk
from ase.constraints import FixAtoms, FixCartesian

import comd
from comd.ase import EAM

MISHIN = "Cu_mishin1.eam.alloy"

atoms = bulk("Cu", "fcc", a=3.625, cubic=True).repeat(3)
del atoms[0]
atoms.calc = EAM(MISHIN, precision="double", backend="auto", check="full")
print(f"{atoms.get_potential_energy():.10f} {atoms.get_forces()[0, 1]:.10f}")
print(f"{atoms.get_stress()[0]:.10f} {atoms.get_stresses()[0, 0]:.10f}")
print(f"{atoms.get_potential_energies()[0]:.10f} {atoms.calc.todict()['convention']}")

run = comd.Simulation(atoms, potential=MISHIN, temp=900, seed=2, progress=False)
rows = run.minimize(pressure=0, couple="aniso", force_tolerance=1e-5)
print(run.step, run.checksum, run.converged, *rows)
rows = run.run(60, thermostat="langevin", pressure=0, dt=2, print_rate=20, thermo="rows.csv")
print(run.step, run.checksum, rows["step"].tolist(), f"{rows['temperature'][-1]:.8f}")
run.run(30, strain_rate={"z": 0.01}, pressure_damping=20, dump="frames.xyz", dump_every=10)
print(run.checksum, len(ase.io.read("frames.xyz", ":")))
run.run(20, strain_rate=None, temp=300, final_temp=500, dump=None)
print(run.checksum)

changed = run.atoms[1:]
changed.set_constraint([FixAtoms([0]), FixCartesian([1], [True, False, True])])
run.atoms = changed
rows = run.run(20, thermostat="csvr", msd=True)
print(run.checksum, len(run.atoms), f"{rows['msd_Cu'][-1]:.10f}")
run.save("state")

resumed = comd.Simulation(restart="state")
resumed.run(20, thermostat=None, freeze=None, max_move=0.02)
print(resumed.step, resumed.checksum)

crystal = comd.Simulation(potential="CuNi.eam.alloy", composition={"Cu": 0.5, "Ni": 0.5}, nx=3)
crystal.run(10, freeze=["z<1"], stress=True)
print(crystal.checksum)

for kind, mistake in (
    (comd.InputError, lambda: crystal.run(1, dt=-1)),
    (comd.InputError, lambda: crystal.save("absent/state")),
    (TypeError, lambda: crystal.run(1, nx=2)),
    (comd.CheckFailed, lambda: crystal.run(100, dt=500)),
):
    try:
        mistake()
    except kind:
        print(kind.__name__)
print(issubclass(comd.SimulationWarning, UserWarning), comd.Rows is not None)

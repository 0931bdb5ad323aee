"""A copper wire at 10 K is pulled by its ends, until it has yielded."""

import matplotlib.pyplot as plt
import numpy as np
from ase.build import bulk

import comd

LAMMPS = {"stiffness": 67.0, "strength": 10.66}  # GPa, from nanowire.lmp

block = bulk("Cu", "fcc", a=3.615, cubic=True).repeat((9, 9, 20))
block.pbc = False
radius, length, speed = 13, 62, 2.5e-4  # Å, and Å/fs
run = comd.Simulation(block, potential="Cu_mishin1.eam.alloy", dt=4, temp=0)
run.apply(comd.DeleteAtoms(atoms=~comd.Cylinder("z", (14.46, 14.46), radius)))
lower = run.group("lower", comd.Block(z=(None, 4.5)))
upper = run.group("upper", comd.Block(z=(66, None)))
run.minimize()

run.add(comd.Move((0, 0, 0), atoms=lower))
run.add(comd.Move((0, 0, comd.Linear(0, speed)), atoms=upper))
run.add(comd.Langevin(10, damping=1000, atoms=~lower - upper))
pull = comd.Reduce(comd.Property("force"), atoms=upper)
run.add(comd.Average(pull, every=10, repeat=10, name="pull"))
rows = run.run(11_000, print_rate=100)

strain = speed * rows["time_fs"] / length
stress = -rows["pull_z"] / (np.pi * radius**2) * 160.2  # GPa
stiffness = stress[20] / strain[20]
print(f"stiffness = {stiffness:.1f} GPa, LAMMPS {LAMMPS['stiffness']}")
print(f"strength = {stress.max():.2f} GPa, LAMMPS {LAMMPS['strength']}")

plt.plot(strain, stress)
plt.xlabel("Strain")
plt.ylabel("Stress (GPa)")
plt.savefig("nanowire.png")

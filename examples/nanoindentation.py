"""A sphere is pressed into copper, which has a held base and a cooled layer above that."""

import matplotlib.pyplot as plt
import numpy as np
from ase.build import bulk

import comd

LAMMPS = {"largest load": 72.6, "disturbed atoms": 512}  # from nanoindentation.lmp

slab = bulk("Cu", "fcc", a=3.615, cubic=True).repeat((14, 14, 8))
slab.pbc = (True, True, False)
middle, top, radius, speed = 7 * 3.615, 7.5 * 3.615, 15, 5e-4  # Å, and Å/fs
run = comd.Simulation(slab, potential="Cu_mishin1.eam.alloy", temp=0, dt=4)

base = run.group("base", comd.Block(z=(None, 2.5)))
layer = run.group("layer", comd.Block(z=(2.5, 8)))
run.add(comd.SetForce(atoms=base))
run.add(comd.Langevin(1, damping=200, atoms=layer))
height = comd.Linear(top + radius + 0.5, -speed)
run.add(comd.Indenter(10, (middle + 0.4, middle + 0.7, height), radius, name="tip"))
rows = run.run(3000, print_rate=25)

depth, load = speed * rows["time_fs"] - 0.5, -1.602 * rows["tip_fz"]  # Å, and nN
classes = run.measure(comd.CommonNeighbors(3.09, atoms=comd.Block(z=(4, top - 2.5))))
print(f"largest load = {load.max():.1f} nN, LAMMPS {LAMMPS['largest load']}")
print(f"not fcc = {np.sum(classes > 1)} atoms, LAMMPS {LAMMPS['disturbed atoms']}")

plt.plot(depth, load)
plt.xlabel("Depth (Å)")
plt.ylabel("Load (nN)")
plt.savefig("nanoindentation.png")

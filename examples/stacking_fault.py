"""The energy of slipping half a copper crystal along [11-2], up to the intrinsic stacking fault."""

import matplotlib.pyplot as plt
import numpy as np
from ase.build import fcc111
from ase.constraints import FixCartesian
from ase.units import J, m

import comd

LAMMPS = {"unstable": 161.4, "intrinsic": 44.4}  # mJ/m², for the same job

slab = fcc111("Cu", (1, 1, 24), a=3.614925, vacuum=10)
slab.set_constraint(FixCartesian(range(len(slab)), mask=[True, True, False]))  # only z relaxes
upper = slab.get_tags() <= 12
partial = (slab.cell[0] + slab.cell[1]) / 3  # the Burgers vector of a Shockley partial
area = slab.cell.area(2)

slips = np.linspace(0, 1, 21)
energies = []
for slip in slips:
    atoms = slab.copy()
    atoms.positions[upper] += slip * partial
    rows = comd.Simulation(atoms, potential="Cu_mishin1.eam.alloy").minimize()
    energies.append(len(atoms) * rows["potential_energy"][-1])

gamma = (np.array(energies) - energies[0]) / area / (1e-3 * J / m**2)
for name, value in {"unstable": gamma.max(), "intrinsic": gamma[-1]}.items():
    print(f"{name} fault = {value:.1f} mJ/m², LAMMPS {LAMMPS[name]}")

plt.plot(slips, gamma, "o-")
plt.xlabel("Slip (partial Burgers vectors)")
plt.ylabel("Fault energy (mJ/m²)")
plt.savefig("stacking_fault.png")

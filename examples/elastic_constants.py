"""The elastic constants of copper, from the stress of one strained primitive cell."""

import matplotlib.pyplot as plt
import numpy as np
from ase.build import bulk
from ase.units import GPa

from comd.ase import EAM

LAMMPS = {"C11": 169.9, "C12": 122.6, "C44": 76.2}  # GPa, for the same job

crystal = bulk("Cu", "fcc", a=3.614925)
calculator = EAM("Cu_mishin1.eam.alloy")
strains = np.linspace(-1e-3, 1e-3, 9)

stresses = []
for strain in strains:
    # A stretch along x and a shear in yz act on different components of the stress.
    deformation = np.eye(3) + strain * np.array([[1, 0, 0], [0, 0, 0.5], [0, 0.5, 0]])
    atoms = crystal.copy()
    atoms.set_cell(crystal.cell @ deformation, scale_atoms=True)
    stresses.append(calculator.get_stress(atoms) / GPa)

for name, component in {"C11": 0, "C12": 1, "C44": 3}.items():
    stress = np.array(stresses)[:, component]
    print(f"{name} = {np.polyfit(strains, stress, 1)[0]:.1f} GPa, LAMMPS {LAMMPS[name]}")
    plt.plot(100 * strains, stress, "o-", label=name)

plt.xlabel("Strain (%)")
plt.ylabel("Stress (GPa)")
plt.legend()
plt.savefig("elastic_constants.png")

"""The barrier that a copper atom crosses to jump into a vacancy, by ASE's nudged elastic band."""

import matplotlib.pyplot as plt
from ase.build import bulk
from ase.mep import NEB
from ase.optimize import FIRE

import comd
from comd.ase import EAM

POTENTIAL = "Cu_mishin1.eam.alloy"
LAMMPS = 0.689  # eV, for the same job

before = bulk("Cu", "fcc", a=3.614925, cubic=True).repeat(5)
vacancy = before.pop(0).position
after = before.copy()
after.positions[0] = vacancy  # a nearest neighbour

ends = []
for atoms in (before, after):
    run = comd.Simulation(atoms, potential=POTENTIAL)
    run.minimize()
    ends.append(run.atoms)

images = [ends[0].copy() for _ in range(8)] + [ends[1]]
for image in images:
    image.calc = EAM(POTENTIAL)
band = NEB(images, climb=True, method="improvedtangent")
band.interpolate()
FIRE(band, logfile=None).run(fmax=5e-3)

energies = [image.get_potential_energy() - images[0].get_potential_energy() for image in images]
print(f"barrier = {max(energies):.3f} eV, LAMMPS {LAMMPS}")

plt.plot([image.positions[0, 1] for image in images], energies, "o-")
plt.xlabel("y of the jumping atom (Å)")
plt.ylabel("Energy (eV)")
plt.savefig("vacancy_migration.png")

"""One atom of copper is given 1 keV. The electrons brake it, and a cooled border takes the heat."""

import matplotlib.pyplot as plt
import numpy as np
from ase.build import bulk

import comd

LAMMPS = {"electrons": 161, "border": 731, "displaced": 133}  # from cascade.lmp

crystal = bulk("Cu", "fcc", a=3.615, cubic=True).repeat(16)
run = comd.Simulation(crystal, potential="Cu_mishin1.eam.alloy", temp=0, dt=2, max_move=0.05)
inside = (4, 53)
border = run.group("border", ~comd.Block(inside, inside, inside))
speed = np.sqrt(2 * 1000 / (63.546 * 103.6427))  # Å/fs
knocked = comd.Sphere((21.69, 21.69, 21.69), 0.1)
run.apply(comd.SetVelocity(speed * np.array([1, 3, 5]) / np.sqrt(35), atoms=knocked))

energies = np.array([5, 10, 20, 50, 100, 200, 500, 1200])  # eV; here the power is simply ∝ √E
run.add(comd.ElectronStopping(10, energies, 0.19 * np.sqrt(energies), name="electrons"))
run.add(comd.Langevin(0, damping=100, atoms=border, name="border"))
moves = run.add(comd.Displacement())
rows = run.run(2500, print_rate=20)

for name in ("electrons", "border"):
    print(f"taken by the {name} = {-rows[f'{name}_work'][-1]:.0f} eV, LAMMPS {LAMMPS[name]}")
    plt.plot(rows["time_fs"] / 1000, -rows[f"{name}_work"], label=f"taken by the {name}")
print(f"displaced = {np.sum(run.measure(moves)[:, 3] > 1.3)} atoms, LAMMPS {LAMMPS['displaced']}")

plt.plot(rows["time_fs"] / 1000, len(crystal) * rows["kinetic_energy"], label="kinetic")
plt.xlabel("Time (ps)")
plt.ylabel("Energy (eV)")
plt.legend()
plt.savefig("cascade.png")

"""The conductivity of copper's lattice at 900 K, from a steady flow of heat between two slices.

EAM has no electrons, which carry nearly all of a real metal's heat.
"""

import matplotlib.pyplot as plt
import numpy as np
from ase.build import bulk

import comd

LAMMPS = 2.01  # W/(m·K), from thermal_conductivity.lmp

edge, power = 3.67, 4e-3  # Å, and eV/fs
bar = bulk("Cu", "fcc", a=edge, cubic=True).repeat((4, 4, 24))
bar.positions += edge / 4
run = comd.Simulation(bar, potential="Cu_mishin1.eam.alloy", temp=1800, dt=4)
chains = run.add(comd.NoseHoover(900))
run.run(1000)
run.remove(chains)

run.add(comd.Heat(power, every=10, atoms=comd.Block(z=(0, 2 * edge))))
run.add(comd.Heat(-power, every=10, atoms=comd.Block(z=(12 * edge, 14 * edge))))
run.run(4000, print_rate=1000)
slices = comd.Profile("z", 24, comd.KineticEnergy(as_temperature=True))
mean = run.add(comd.Average(slices, every=20, repeat=750, interval=20_000))
run.run(15_000)

profile = run.measure(mean)
z, kelvin = profile["position"], profile["mean"]
falling, rising = (
    np.polyfit(z[part], kelvin[part], 1)[0] for part in (slice(3, 11), slice(15, 23))
)
flux = power / 2 / (4 * edge) ** 2  # the heat goes both ways round the box
print(f"conductivity = {flux / ((rising - falling) / 2) * 1.602e6:.2f} W/(m·K), LAMMPS {LAMMPS}")

plt.plot(z, kelvin, "o-")
plt.xlabel("z (Å)")
plt.ylabel("Temperature (K)")
plt.savefig("thermal_conductivity.png")

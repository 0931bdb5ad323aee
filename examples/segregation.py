"""Zirconium gathers at a grain boundary of copper, by swaps between steps at 800 K."""

import matplotlib.pyplot as plt
import numpy as np
from ase.lattice.cubic import FaceCenteredCubic

import comd

LAMMPS = 14.4  # % of zirconium in the boundary, from segregation.lmp

# Two grains that mirror each other in (310) meet at a Σ5 boundary, in the middle and at the faces.
axes = [(0, 0, 1), (1, -3, 0), (3, 1, 0)]
grain = FaceCenteredCubic(directions=axes, size=(4, 4, 4), symbol="Cu", latticeconstant=3.68)
height = grain.positions[:, 2].max()
twin = grain[np.abs(grain.positions[:, 2] - height / 2) < height / 2 - 0.1]
twin.positions[:, 2] = 2 * height - twin.positions[:, 2]
atoms = grain + twin
atoms.cell[2, 2] = 2 * height

run = comd.Simulation(atoms, potential="CuZr_mm.eam.fs", dt=3, temp=800)
run.apply(comd.DeleteOverlaps(1.5))
run.set_element(np.random.default_rng(1).choice(run.ids, 36, replace=False), "Zr")
run.minimize(200, force_tolerance=0.1)

zirconium = comd.Element("Zr")
layers = {"boundary": (height - 2.5, height + 2.5), "grain": (7, height - 7)}
for name, layer in layers.items():
    run.add(comd.Count(atoms=comd.Block(z=layer), name=f"all_{name}"))
    run.add(comd.Count(atoms=comd.Block(z=layer) & zirconium, name=name))
rows = run.run(4000, thermostat="langevin", swap=["Cu", "Zr"], swap_every=10, swap_trials=250)

shares = {name: 100 * rows[name] / rows[f"all_{name}"] for name in layers}
print(f"zirconium in the boundary = {shares['boundary'][100:].mean():.1f} %, LAMMPS {LAMMPS}")

figure, (history, picture) = plt.subplots(1, 2, figsize=(9, 3.2), layout="constrained")
for name, share in shares.items():
    history.plot(rows["swap_trials"], share, label=f"in the {name}")
history.set(xlabel="Trials", ylabel="Zirconium (%)")
history.legend()
last = run.atoms
last.wrap()
for element, color in {"Cu": "0.8", "Zr": "C3"}.items():
    picture.scatter(*last.positions[last.symbols == element][:, [2, 1]].T, c=color, s=25)
picture.set(xlabel="z (Å)", ylabel="y (Å)", aspect="equal", title="Zirconium at the end, in red")
figure.savefig("segregation.png")

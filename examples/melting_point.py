"""The melting point of copper: where a crystal and its melt settle at a fixed energy."""

import matplotlib.pyplot as plt
from ase.build import bulk

import comd

POTENTIAL = "Cu_mishin1.eam.alloy"
PUBLISHED = 1324  # K: npj Comput. Mater. 7, 97 (2021), table 1
GUESS = 1300

# The crystal must be free of stress when it is hot.
crystal = comd.Simulation(potential=POTENTIAL, nx=5, ny=5, nz=5, lat=3.7, temp=GUESS, dt=5)
edge = round(crystal.run(3000, pressure=0)["lx"][100:].mean() / 5, 3)

# A column with open ends has no pressure along them. Its upper half melts while the lower is held.
column = bulk("Cu", "fcc", a=edge, cubic=True).repeat((5, 5, 16))
run = comd.Simulation(column, potential=POTENTIAL, periodic="xy", temp=2500, dt=2)
run.run(1500, thermostat="langevin", freeze=f"z<{8 * edge}")
run.run(1500, freeze=None, target_temp=1220)

# Without the thermostat, freezing warms the column and melting cools it, until both stop.
rows = run.run(24_000, thermostat=None, dt=5, print_rate=50)
time, temperature = (rows["time_fs"] - rows["time_fs"][0]) / 1000, rows["temperature"]
print(f"melting point = {temperature[time > 60].mean():.0f} K, published {PUBLISHED}")

plt.plot(time, temperature)
plt.axhline(PUBLISHED, color="black", label="published")
plt.xlabel("Time (ps)")
plt.ylabel("Temperature (K)")
plt.legend()
plt.savefig("melting_point.png")

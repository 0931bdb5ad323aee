"""The default EAM run, written again from CoMD's rules, over all pairs and periodic images.

It shares no code with the program, and so confirms the sizes that CoMD itself refuses.
"""

import itertools
import math

import numpy as np

AMU = 1.660538921e-27 * 1e10 / 1.602176565e-19  # eV fs²/Å²
BOLTZMANN = 8.6173324e-5  # eV/K
HARTREE_BOHR = 27.21138505 * 0.52917721092  # eV Å
BASIS = np.array([[1, 1, 1], [1, 3, 3], [3, 1, 3], [3, 3, 1]]) / 4
KELVIN, STEPS = 600, 100  # of 1 fs


def uniforms(atom, stream):
    state = (atom * 2654435761 % 2**32 << 32) + (atom + stream) * 2654435761 % 2**32
    for draw in itertools.count():
        state = state * 437799614237992725 % 2**64 % (2**61 - 1)
        if draw >= 10:
            yield state * (1.0 / (2**61 - 1))


def gaussians(draws):
    while True:
        p, q = 2 * next(draws) - 1, 2 * next(draws) - 1
        if 0 < (s := p * p + q * q) < 1:
            yield q * math.sqrt(-2 * math.log(s) / s)


def table(values, spacing):
    """Returns a function that gives CoMD's value and slope."""
    padded = np.pad(values, 2, mode="edge")

    def interpolate(x):
        t, i = np.modf(x / spacing)
        before, here, after, beyond = (padded[i.astype(int) + k] for k in (1, 2, 3, 4))
        slope, next_slope = (after - before) / 2, (beyond - here) / 2
        value = here + t * slope + t * t * (after + before - 2 * here) / 2
        return value, (slope + t * (next_slope - slope)) / spacing

    return interpolate


def final_energy(n, funcfl):
    _, element, grid, numbers = funcfl.read_text().split("\n", 3)
    mass, constant = float(element.split()[1]) * AMU, float(element.split()[2])
    densities, density_step, radii, radius_step, cutoff = map(float, grid.split())
    ends = np.cumsum([densities, radii, radii]).astype(int)
    f, z, rho, _ = np.split(np.array(numbers.split(), float), ends)
    phi = HARTREE_BOHR * z[1:] ** 2 / (radius_step * np.arange(1, len(z)))
    pair_table = table([2 * phi[0] - phi[1], *phi], radius_step)
    density_table, embedding_table = table(rho, radius_step), table(f, density_step)

    x = constant * (np.array(list(np.ndindex(n, n, n)))[:, None] + BASIS).reshape(-1, 3)
    atoms = len(x)
    v = np.array([list(itertools.islice(gaussians(uniforms(i, 123)), 3)) for i in range(atoms)])
    v -= v.mean(axis=0)
    v *= math.sqrt(3 * atoms * BOLTZMANN * KELVIN / (mass * np.sum(v * v)))

    # Positions are never wrapped, and in 100 fs no two atoms close in by a lattice constant.
    images = n * constant * np.array(list(itertools.product(range(-3, 4), repeat=3)))
    apart = np.linalg.norm(x[:, None, None] - x[None, :, None] + images, axis=-1)
    first, second, image = np.nonzero((apart > 0) & (apart < cutoff + constant))

    def evaluate():
        d = x[first] - x[second] + images[image]
        r = np.linalg.norm(d, axis=1)
        i, j, d, r = (array[r <= cutoff] for array in (first, second, d, r))
        (pair, pair_slope), (density, density_slope) = pair_table(r), density_table(r)
        embedding, embedding_slope = embedding_table(np.bincount(i, density))
        push = -(pair_slope + (embedding_slope[i] + embedding_slope[j]) * density_slope) / r
        forces = np.stack([np.bincount(i, push * part) for part in d.T], axis=1)
        return embedding.sum() + pair.sum() / 2, forces

    potential, forces = evaluate()
    for _ in range(STEPS):
        v += forces / (2 * mass)
        x += v
        potential, forces = evaluate()
        v += forces / (2 * mass)
    return (potential + mass * np.sum(v * v) / 2) / atoms

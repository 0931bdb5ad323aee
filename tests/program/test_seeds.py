"""--seed, and the thermostat's noise in runs that are chained through structure files."""

import numpy as np
import pytest
from driver import DATA, cube, lammps_potential, quoted
from samples import read_frames

SMALL = f"-e {cube(4)}"
LANGEVIN = "--thermostat langevin --target-temp 600 --damping 10"


def last_frame(comd, flags):
    comd(f"{flags} --dump out.xyz")
    return read_frames(comd.folder / "out.xyz")[-1]


def correlation(one, other):
    return abs(np.corrcoef(np.ravel(one), np.ravel(other))[0, 1])


def test_seed_0_is_the_default(comd):
    assert comd(f"{SMALL} --seed 0").checksum == "d9be755c2ff6e1ba"


@pytest.mark.parametrize("stream", ["velocities", "displacements", "shuffle", "thermostat"])
def test_each_stream_is_independent_from_seed_to_seed(comd, stream):
    lattice = last_frame(comd, f"{SMALL} -N 0")["pos"]
    flags, draw = {
        "velocities": ("-N 0", lambda frame: frame["momenta"]),
        "displacements": ("-N 0 -r 0.1", lambda frame: frame["pos"] - lattice),
        "shuffle": ("-N 0 --composition Cu=0.5,Ni=0.5", lambda frame: frame["masses"]),
        "thermostat": (f"-N 1 -T 0 {LANGEVIN}", lambda frame: frame["momenta"]),
    }[stream]
    if stream == "shuffle":
        flags += " " + lammps_potential("CuNi.eam.alloy")
    none, one, two = (draw(last_frame(comd, f"{SMALL} {flags} --seed {n}")) for n in (0, 1, 2))
    limit = 4 / np.sqrt(none.size)  # standard deviations
    assert max(correlation(none, one), correlation(one, two), correlation(none, two)) < limit


def test_a_seed_gives_the_same_bits_everywhere_and_is_recorded(comd, backend):
    flags = (
        f"{lammps_potential('CuNi.eam.alloy')} {cube(4)} --composition Cu=0.5,Ni=0.5 -r 0.1 "
        f"{LANGEVIN} --seed 9007199254740993"
    )
    comd(f"{flags} -N 37 -j 3 --checkpoint state", backend=backend, ranks=3)
    rest = comd("--restart state -N 63", backend=backend)
    assert rest.checksum == comd(flags).checksum
    assert rest.report["options"]["seed"] == int(rest.field("Seed")) == 9007199254740993
    assert comd("--restart state -N 63 --seed 9007199254740993").checksum == rest.checksum
    assert comd("--restart state -N 63 --seed 2").checksum != rest.checksum


def test_chained_runs_do_not_replay_their_noise(comd):
    # After many damping times the velocities are all noise.
    velocities = [last_frame(comd, f"{SMALL} {LANGEVIN}")["momenta"]]
    for _ in range(2):
        (comd.folder / "out.xyz").rename(comd.folder / "in.xyz")
        velocities.append(last_frame(comd, f"-e --structure in.xyz {LANGEVIN}")["momenta"])
    assert max(map(correlation, velocities, velocities[1:])) < 4 / np.sqrt(768)


def test_the_noise_of_a_structure_is_the_same_everywhere_and_across_a_restart(comd, backend):
    flags = f"-e --structure {quoted(DATA / 'release-2.0.0/dump.xyz')} {LANGEVIN}"
    comd(f"{flags} -N 37 -i 2 --checkpoint state", backend=backend, ranks=2)
    assert comd("--restart state -N 63").checksum == comd(flags).checksum


def test_a_seed_that_can_have_no_effect_draws_a_warning(comd):
    comd(f"{SMALL} -N 0 --seed 1 --checkpoint state --dump in.xyz")
    for flags in ("--restart state", "-e --structure in.xyz"):
        assert "--seed has no effect" in comd(f"{flags} -N 0 --seed 2").results["reasons"][0]
    for flags in ("--restart state --seed 1", "-e --structure in.xyz --seed 2 -T 600"):
        assert comd(f"{flags} -N 0").results["verdict"] == "PASS"

"""Alloys, lattices and slabs."""

import math
from collections import Counter

import numpy as np
import pytest
from driver import cube, lammps_potential
from samples import assert_close, read_frames

ALLOYS = {
    "CuNi.eam.alloy": "Cu=0.4,Ni=0.6",
    "NiAlH_jea.eam.fs": "Ni=0.7,Al=0.25,H=0.05",
}


def last_frame(comd, flags, **how):
    comd(f"{flags} --dump out.xyz", **how)
    [frame] = read_frames(comd.folder / "out.xyz")
    return frame


@pytest.mark.parametrize("file", ALLOYS)
@pytest.mark.parametrize("precision", ["double", "mixed"])
@pytest.mark.parametrize("convention", ["comd", "lammps"])
@pytest.mark.long
def test_alloys_give_one_checksum(comd, backend, file, precision, convention):
    flags = (
        f"{lammps_potential(file)} --composition {ALLOYS[file]} {cube(5)} -T 3000 -N 100 -D 0.5 "
        f"--precision {precision} --convention {convention}"
    )
    launch = {"ranks": 3, "threads": 2} if backend == "openmp" else {}
    run = comd(flags, backend=backend, **launch)
    assert run.results["verdict"] == "PASS"
    assert run.results["list_builds"] > 1
    assert run.rows == comd(f"{flags} --simd portable").rows


def test_composition_is_exact_mixed_and_the_same_on_any_ranks(comd, backend):
    potential = lammps_potential("NiAlH_jea.eam.alloy")
    flags = f"{potential} --composition Ni=0.75,Al=0.25 {cube(6)} -N 0"
    frame = last_frame(comd, f"{flags} -k 2", backend=backend, ranks=2)
    assert Counter(frame["species"]) == {"Ni": 648, "Al": 216}
    assert list(frame["species"]) == list(last_frame(comd, flags)["species"])
    aluminium = frame["species"] == "Al"
    assert_close(aluminium.reshape(4, -1).mean(axis=1), 0.25, 0.1)  # by quarter of the box
    assert_close(aluminium.reshape(-1, 4).mean(axis=0), 0.25, 0.1)  # by sublattice
    assert_close(frame["masses"], np.where(aluminium, 26.982, 58.71), 0)
    assert_close(frame["momenta"].sum(axis=0), 0, 1e-9)


def test_elements_picks_from_the_file(comd):
    flags = f"{lammps_potential('NiAlH_jea.eam.alloy')} {cube(3)} -N 0"
    for choice, element, cohesion in [("", "Ni", -4.45), ("--elements Al", "Al", -3.36)]:
        run = comd(f"{flags} {choice}")
        assert run.report["options"]["elements"] == [element]
        assert_close(run.rows[0]["potential_energy"], cohesion, 0.005)


@pytest.mark.parametrize(
    ("lattice", "constant", "atoms", "cell", "neighbours"),
    [
        ("fcc", 2.5 * math.sqrt(2), 4, [1, 1, 1], 12),
        ("bcc", 5 / math.sqrt(3), 2, [1, 1, 1], 8),
        ("hcp", 2.5, 4, [1, math.sqrt(3), math.sqrt(8 / 3)], 12),
    ],
)
def test_lattices(comd, backend, lattice, constant, atoms, cell, neighbours):
    flags = f"-e --lattice {lattice} -l {constant} -x 5 -y 3 -z 4 -T 0 -N 0"
    frame = last_frame(comd, flags, backend=backend)
    assert frame.atoms == 60 * atoms
    assert_close(frame.box, constant * np.array(cell) * [5, 3, 4], 1e-11)
    for position in frame["pos"]:
        distances = np.sort(np.linalg.norm(frame.separations(position), axis=1))[1:]
        assert_close(distances[:neighbours], 2.5, 1e-10)
        assert distances[neighbours] > 2.8
    assert_close(frame["forces"], 0, 1e-9)


@pytest.mark.parametrize(
    ("file", "lattice", "cohesion"),
    [("Fe_mm.eam.fs", "bcc", -4.122), ("Mg_mm.eam.fs", "hcp", -1.529)],
)
def test_the_default_lattice_is_the_files(comd, file, lattice, cohesion):
    run = comd(f"{lammps_potential(file)} {cube(3)} -N 0")
    assert f"{lattice} cells" in run.field("Taken from")
    assert_close(run.rows[0]["potential_energy"], cohesion, 0.001)


def test_vacuum_makes_two_surfaces(comd):
    flags = "-e -x 3 -y 3 -z 6 -T 0 -N 0"
    bulk, slab = last_frame(comd, flags), last_frame(comd, f"{flags} --vacuum 20")
    assert_close(slab.box - bulk.box, [0, 0, 20], 1e-11)
    assert_close(slab["pos"] - bulk["pos"] - [0, 0, 10], 0, 1e-11)
    layers = (slab["energies"] - bulk["energies"])[np.argsort(slab["pos"][:, 2])].reshape(12, -1)
    assert_close(layers[2:-2], 0, 1e-10)
    assert_close(layers, layers[::-1], 1e-10)
    joules_per_square_metre = layers.sum() / (2 * slab.box[0] * slab.box[1]) * 16.02
    assert 1.2 < joules_per_square_metre < 1.4  # copper's (100) face has about 1.3 in EAM


def test_a_slab_gives_one_checksum(comd, backend):
    flags = "-e -x 3 -y 3 -z 8 --vacuum 100 -T 6000 -D 2 -N 300"
    run = comd(f"{flags} -k 4", backend=backend, ranks=4)
    assert run.results["migrations"] > 0
    assert run.rows == comd(flags).rows

"""ASE, OVITO and LAMMPS read what the program writes, and it reads what they write."""

import shutil
import subprocess

import ase.io
import numpy as np
import pytest
from ase.constraints import FixAtoms
from ase.geometry import find_mic
from driver import POTENTIALS, lammps_potential
from numpy.testing import assert_allclose, assert_array_equal

from comd.ase import EAM

CUNI = f"{lammps_potential('CuNi.eam.alloy')} --convention lammps"
CRYSTAL = f"{CUNI} --composition Cu=0.5,Ni=0.5 -x 3 -y 3 -z 4 -l 3.57"
SHEARED = f"{CRYSTAL} --strain-rate xy=3,yz=-1 -N 250 -D 0.8 -T 300"
FILES = {
    "out.xyz.gz": ("", "extxyz"),
    "out.lammpstrj": ("--dump-columns velocities,forces,energies,stresses", "lammps-dump-text"),
    "out.lammpstrj.gz": ("--dump-columns unwrapped,velocities", "lammps-dump-text"),
    "out.data": ("--dump-format lammps-data --dump-columns unwrapped,velocities", "lammps-data"),
}


@pytest.fixture(params=["xyz", "xy"])
def written(program, request):
    """Runs the same job, with a tilt of over half an edge, for the given file and for plain XYZ."""
    job = SHEARED if request.param == "xyz" else SHEARED.replace(",yz=-1", "") + " --periodic xy"

    def write(name):
        program(f"{job} --dump {name} {FILES[name][0]}")
        program(f"{job} --dump plain.xyz")
        return ase.io.read("plain.xyz")

    return write


def assert_same_places(positions, plain):
    apart = positions - plain.positions
    assert_allclose(find_mic(apart - apart[0], plain.cell, plain.pbc)[1], 0, atol=1e-9)


@pytest.mark.parametrize("name", FILES)
def test_ase_reads(written, name):
    plain = written(name)
    atoms = ase.io.read(name, format=FILES[name][1])
    assert_array_equal(atoms.symbols, plain.symbols)
    assert_same_places(atoms.positions, plain)
    assert_allclose(atoms.get_velocities(), plain.get_velocities(), atol=1e-7)
    if name == "out.data":
        atoms.pbc = plain.pbc
    assert EAM("CuNi.eam.alloy").get_potential_energy(atoms) == pytest.approx(
        plain.get_potential_energy()
    )


@pytest.mark.parametrize("name", FILES)
def test_ovito_reads(written, name):
    files = pytest.importorskip("ovito.io")
    plain = written(name)
    particles = files.import_file(name).compute().particles
    types = particles.particle_types
    assert [types.type_by_id(number).name for number in types] == list(plain.symbols)
    assert_same_places(particles.positions[:], plain)


@pytest.mark.skipif(not shutil.which("lmp"), reason="LAMMPS is not installed")
def test_lammps_reads_and_agrees_and_is_read(program, written):
    written("out.lammpstrj")
    plain = written("out.data")
    script = f"""
        units metal
        boundary p p {"p" if plain.pbc[2] else "f"}
        read_data out.data
        pair_style eam/alloy
        pair_coeff * * {POTENTIALS}/CuNi.eam.alloy Cu Ni
        compute pe all pe/atom
        compute stress all stress/atom NULL virial
        run 0
        print "found $(pe:%.12f) $(ke:%.12f)"
        displace_atoms all random 0.1 0.1 0 1
        read_dump out.lammpstrj 250 x y z vx vy vz
        dump all all custom 1 back.dump id type element xs ys zs vx vy vz c_pe c_stress[*]
        dump_modify all element Cu Ni format float %.16g sort id
        run 0
        print "found $(pe:%.12f) $(ke:%.12f)"
    """
    output = subprocess.run(
        ["lmp", "-log", "none"], input=script, capture_output=True, text=True
    ).stdout
    found = [line.split()[1:] for line in output.splitlines() if line.startswith("found")]
    energies = [plain.get_potential_energy(), plain.get_kinetic_energy()]
    assert len(found) == 2, output
    assert_allclose(np.array(found, float), [energies] * 2, rtol=1e-6)
    ours, theirs = (
        np.loadtxt(name, skiprows=9, usecols=range(-7, 0))
        for name in ("out.lammpstrj", "back.dump")
    )
    assert_allclose(ours, theirs, rtol=1e-5, atol=1e-2)
    [row] = program(f"{CUNI} --structure back.dump -N 0").rows
    assert_allclose(
        len(plain) * np.array([row["potential_energy"], row["kinetic_energy"]]), energies, rtol=1e-6
    )


@pytest.mark.parametrize("options", [{}, {"direct": True, "sort": True}, {"vasp5": False}])
def test_ases_poscar_is_read(program, alloy, options):
    alloy.set_constraint(FixAtoms([2, 7]))
    ase.io.write("POSCAR", alloy, **options)
    program(f"{CUNI} --structure POSCAR -N 0 --dump out.xyz")
    atoms = ase.io.read("out.xyz")
    assert atoms.get_potential_energy() == pytest.approx(
        EAM("CuNi.eam.alloy").get_potential_energy(alloy)
    )
    assert len(atoms.constraints[0].index) == 2

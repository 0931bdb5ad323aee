"""Parts as a user meets them: names, files, copies, calls, warnings and refusals."""

import dataclasses
import json
import pickle
import struct

import ase.io
import numpy as np
import pytest
from ase.build import bulk
from ase.constraints import FixAtoms

import comd
from comd import Block, Group, _native

pytestmark = pytest.mark.filterwarnings("error::comd.SimulationWarning")

TOP = Block(z=(9, None))


def copper(pbc=True, **keywords):
    atoms = bulk("Cu", "fcc", a=3.615, cubic=True).repeat(4)
    atoms.positions += 0.9
    atoms.pbc = pbc
    return comd.Simulation(atoms, **{"potential": "Cu_u6.eam", "temp": 600, "dt": 2} | keywords)


def furnished(backend="auto", **keywords):
    run = copper((True, True, False), backend=backend, **keywords)
    base = run.group("base", Block(z=(None, 3)))
    run.add(comd.SetForce(atoms=base))
    run.apply(comd.SetVelocity((0, 0, 0), atoms=base))
    run.add(comd.Langevin(300, atoms=~base - TOP, name="bath"))
    run.add(comd.Indenter(5, (7, 7, comd.Linear(18, -0.005)), 5, name="tip"))
    run.add(comd.Centrosymmetry(name="centro"))
    run.add(comd.Displacement(name="d"))
    run.add(comd.Average(comd.Temperature(atoms=TOP), 2, 5, name="warmth"))
    return run


def test_each_kind_has_a_class_with_its_keywords_and_defaults():
    classes = {name.lower(): getattr(comd, name) for name in comd.__all__}
    for kind in map(json.loads, _native.part_kinds()):
        fields = {
            f.name: f.default
            for f in dataclasses.fields(classes[kind.pop("kind").replace("_", "")])
        }
        assert set(kind) - {"atoms"} == set(fields) - {"atoms", "region"}
        for name, default in fields.items():
            if isinstance(default, int | float | str) and not isinstance(kind[name], dict):
                assert default == kind[name], name


def test_the_rows_have_what_each_part_reports(backend, tmp_path):
    rows = furnished(backend).run(60, thermo=tmp_path / "rows.csv")
    pushes = ["fx", "fy", "fz"]
    assert list(rows)[7:] == [
        *(f"set_force_{what}" for what in [*pushes, "work"]),
        *(f"bath_{what}" for what in [*pushes, "work"]),
        *(f"tip_{what}" for what in [*pushes, "energy", "work"]),
        "warmth",
    ]
    energy = 256 * rows["total_energy"]
    work = rows["bath_work"] + rows["tip_work"] + rows["set_force_work"]
    assert np.ptp(work) > 1
    np.testing.assert_allclose(energy - energy[0], work, atol=0.03)
    np.testing.assert_array_equal(
        np.genfromtxt(tmp_path / "rows.csv", delimiter=",", names=True)["tip_fz"], rows["tip_fz"]
    )


@pytest.mark.parametrize("name", ["frames.xyz", "frames.lammpstrj"])
def test_frames_have_what_is_measured_of_each_atom(backend, tmp_path, name):
    run = furnished(backend)
    run.run(20, dump=tmp_path / name)
    if name.endswith("xyz"):
        arrays = ase.io.read(tmp_path / name).arrays
        found = np.column_stack([arrays["centro"], arrays["d"]])
    else:
        assert "c_centro c_d[1] c_d[2] c_d[3] c_d[4]\n" in (tmp_path / name).read_text()
        found = np.loadtxt(tmp_path / name, skiprows=9, usecols=range(-5, 0))
    np.testing.assert_array_equal(found, np.column_stack([run.measure("centro"), run.measure("d")]))


def test_copies_pickles_and_the_program_go_on_with_the_same_bits(backend, program):
    run = furnished(backend)
    run.run(13)
    run.save("state")
    assert struct.unpack_from("<I", (program.folder / "state").read_bytes(), 8) == (3,)
    twins = [run.copy(), pickle.loads(pickle.dumps(run)), comd.Simulation(restart="state")]
    expected = run.run(28)
    for twin in twins:
        assert twin.parts == run.parts
        assert twin.groups == [Group("base")]
        rows = twin.run(28)
        assert all((rows[column] == expected[column]).all() for column in expected)
        assert twin.checksum == run.checksum
    assert run.checksum in program("--restart state -N 28").stdout


def test_measuring_and_naming_groups_change_no_bit(backend):
    plain, watched = furnished(backend), furnished(backend)
    plain.run(30)
    watched.run(11)
    watched.group("top", TOP)
    flux = watched.add(comd.HeatFlux(atoms=Group("top")))
    watched.run(9, print_rate=1)
    watched.measure(comd.Rdf())
    watched.remove(flux)
    watched.remove(Group("top"))
    watched.run(10)
    assert watched.checksum == plain.checksum


def test_a_call_sees_and_changes_the_run_and_can_end_it(tmp_path):
    seen = []

    def look(run):
        seen.append(run.step)
        if run.step == 14:
            run.add(comd.Count(atoms=TOP, name="n"))
        return run.step == 35

    run, plain = copper(), copper()
    run.add(comd.Call(look, 7))
    rows = run.run(100, dump=tmp_path / "d.xyz", dump_every=20, thermostat="csvr", final_temp=100)
    plain.run(35, thermostat="csvr", final_temp=100, ramp_steps=100)
    assert seen == [7, 14, 21, 28, 35]
    assert list(rows["step"]) == [0, 10, 14, 20, 30, 35]
    assert list(np.isnan(rows["n"])) == [True, True, False, False, False, False]
    assert [frame.info["step"] for frame in ase.io.read(tmp_path / "d.xyz", ":")] == [0, 20, 35]
    assert run.checksum == plain.checksum


def test_the_flags_stand_for_the_same_parts(program):
    flags = {"thermostat": "nose-hoover", "pressure": 1, "target_temp": 900, "final_temp": 300}
    by_flags, by_part = (
        comd.Simulation(doeam=True, nx=4, ny=4, nz=4),
        comd.Simulation(doeam=True, nx=4, ny=4, nz=4),
    )
    by_flags.run(50, **flags)
    by_part.add(comd.NoseHoover(comd.Ramp(900, 300, steps=50), pressure=1))
    by_part.run(50)
    assert by_flags.checksum == by_part.checksum
    command = "-e -x 4 -y 4 -z 4 -N 50 --convention lammps --thermostat nose-hoover --pressure 1"
    assert by_flags.checksum in program(f"{command} --target-temp 900 --final-temp 300").stdout


@pytest.mark.parametrize("thermostat", ["langevin", "csvr", "nose-hoover"])
def test_a_thermostat_by_its_flag_works_beside_fixes(thermostat):
    run = copper()
    run.add(comd.Spring(1, atoms=TOP))
    rows = run.run(2000, thermostat=thermostat, target_temp=900, damping=50)
    assert rows["temperature"][50:].mean() == pytest.approx(900, rel=0.03)


def test_atoms_that_are_held_stay_put_under_any_fix():
    atoms = copper().atoms
    atoms.set_constraint(FixAtoms(range(40)))
    run = comd.Simulation(atoms, potential="Cu_u6.eam")
    for part in [
        comd.NoseHoover(600),
        comd.AddForce((0.1, 0, 0)),
        comd.Momentum(),
        comd.Langevin(9),
    ]:
        run.add(part)
    run.run(30)
    np.testing.assert_allclose(run.atoms.positions[:40], atoms.positions[:40], atol=1e-11)


def test_regions_go_by_the_origin_of_the_box_and_frames_do_not():
    run = copper()
    middle = run.origin + run.atoms.cell.lengths() / 2
    run.add(comd.Deform(rate={"x": 0.5}))
    run.run(50)
    assert run.origin[0] < -0.3
    np.testing.assert_allclose(run.origin + run.atoms.cell.lengths() / 2, middle)
    inside = run.atoms.get_positions(wrap=True)
    np.testing.assert_allclose(
        run.measure(comd.Property("position")), inside + run.origin, atol=1e-5
    )


def test_atoms_are_deposited_and_a_restart_goes_on_with_the_dump(backend, tmp_path):
    run = copper((True, True, False), backend=backend, potential="CuNi.eam.alloy")
    with pytest.warns(comd.SimulationWarning, match="the group 'film' is empty"):
        film = run.group("film", comd.Ids([]))
    sky = Block(z=(22, 24))
    run.add(
        comd.Deposit(4, 10, sky, element="Ni", groups=[film], velocity=(0, 0, -0.01), clearance=3)
    )
    rows = run.run(25, dump=tmp_path / "d.xyz", dump_every=10, checkpoint=tmp_path / "state")
    assert list(rows["atoms"]) == [256, 257, 258, 259]
    later = comd.Simulation(restart=tmp_path / "state", dump=tmp_path / "d.xyz", dump_every=10)
    assert later.run(25)["deposit_count"][-1] == 4
    assert list(later.select(film & comd.Element("Ni") & Block(z=(20, 24)))) == [256, 257, 258, 259]
    assert [len(frame) - 256 for frame in ase.io.read(tmp_path / "d.xyz", ":")] == [
        0,
        1,
        2,
        3,
        3,
        4,
        4,
    ]


def test_evaporating_and_deleting_at_random():
    run = copper()
    top = set(run.select(TOP))
    assert set(run.apply(comd.DeleteAtoms(count=10, atoms=TOP))) < top
    assert 10 < len(run.apply(comd.DeleteAtoms(chance=0.15, atoms=~TOP))) < 40
    before = set(run.ids)
    run.add(comd.Evaporate(2, 5, atoms=run.group("top", TOP)))
    assert run.run(20)["evaporate_count"][-1] == 8 == len((before - set(run.ids)) & top)


def test_atoms_at_random_keep_their_distance():
    run = copper()
    run.apply(comd.DeleteAtoms(atoms=TOP))
    with pytest.warns(comd.SimulationWarning, match="found room for only"):
        ids = run.apply(comd.CreateAtRandom(500, TOP, clearance=2.3))
    distances = run.atoms.get_all_distances(mic=True)[-len(ids) :]
    assert len(ids) > 30
    assert np.sort(distances)[:, 1].min() >= 2.3


@pytest.mark.parametrize("lost", ["error", "warn", "ignore"])
def test_an_atom_that_leaves_by_a_fixed_face(lost):
    run = copper((True, True, False))
    run.apply(comd.CreateAt((3, 3, 25), (0, 0, 0.1)))
    run.add(comd.FixedFaces(high="z", lost=lost))
    if lost == "error":
        with pytest.raises(
            comd.CheckFailed, match="step 20: fixed_faces: atom 256 has left the box"
        ):
            run.run(30)
    elif lost == "warn":
        with pytest.warns(comd.SimulationWarning, match="are lost"):
            run.run(30)
    else:
        assert list(run.run(30)["fixed_faces_lost"]) == [0, 0, 1, 1]


@pytest.mark.parametrize(
    ("part", "reason"),
    [
        (
            comd.Wall("zlo", comd.Linear(-1, 0.5), epsilon=1e-3, cutoff=1),
            r"wall: atom \d+ is on the wall",
        ),
        (comd.ElectronStopping(0.01, [0, 0.1], [0, 1]), r"atom \d+ is past the end of the table"),
        (comd.Heat(-50), "more kinetic energy than its atoms have"),
        (comd.Move((comd.Linear(0, 5), 0, 0)), "would jump"),
        (comd.Deform(rate={"x": -400}), "collapsed|too close|blown up"),
    ],
)
def test_a_part_that_cannot_go_on_fails_the_run_and_says_why(backend, part, reason):
    run = copper((True, True, False), backend=backend)
    run.add(part)
    with pytest.raises(comd.CheckFailed, match=reason):
        run.run(10)


def test_the_drift_check_holds_under_fixes():
    run = furnished(dt=25)
    with pytest.warns(comd.SimulationWarning, match="the energy had drifted"):
        run.run(40)


def test_a_fix_on_an_empty_group_draws_a_warning_and_does_nothing():
    run, plain = copper(), copper()
    with pytest.warns(comd.SimulationWarning, match="is empty"):
        nobody = run.group("nobody", Block(z=(99, None)))
    run.add(comd.ConstantEnergy())
    for part in [
        comd.NoseHoover(300, atoms=nobody),
        comd.AverageForce(atoms=nobody),
        comd.TemperatureBerendsen(9, atoms=nobody),
        comd.Heat(1, atoms=nobody),
        comd.Recenter(center=(1, 1, 1), atoms=nobody),
    ]:
        run.add(part)
    with pytest.warns(comd.SimulationWarning, match="has no atoms to act on"):
        run.run(10)
    plain.run(10)
    assert run.checksum == plain.checksum


@pytest.mark.parametrize(
    ("parts", "reason"),
    [
        ([comd.NoseHoover()], "needs a temperature, a pressure or both"),
        ([comd.NoseHoover(comd.Ramp(300, 0, steps=9))], "must stay above 0 K"),
        ([comd.NoseHoover(300, 0.1)], "in fs, must be a time step or longer"),
        ([comd.NoseHoover(300, pressure=0)], "changes z, but the box is open there"),
        ([comd.NoseHoover(300, pressure={"x": 0, "y": 1}, tied="xy")], "one and the same pressure"),
        ([comd.NoseHoover(pressure={"x": 0}), comd.Deform(rate={"x": 1})], "would both change x"),
        ([comd.Deform(rate={"x": 1}, change={"x": 1})], "given in two ways"),
        ([comd.Deform(rate={"q": 1})], "rate must be values by x, y, z, xy, xz or yz"),
        ([comd.Deform(volume="x")], "to keep a volume"),
        ([comd.Wall("xlo", epsilon=1, cutoff=2)], "x, which is periodic"),
        ([comd.FixedFaces("x")], "periodic along x"),
        ([comd.Indenter(1, (1, 2, 3))], "needs a radius"),
        ([comd.Langevin("hot")], "langevin: temperature must be a finite number"),
        ([comd.Langevin(float("nan"))], "must be finite"),
        ([comd.Viscous(comd.Table([2, 1], [1, 1]))], "times that rise"),
        ([comd.Spring(1, atoms=Group("none"))], "there is no group 'none'"),
        ([comd.Count(atoms=comd.Element("Xe"))], "Xe is not among those in use"),
        ([comd.Count(atoms=Block(x=(2, 1)))], "low side lies above"),
        ([comd.Coordination(9)], "at most the potential's"),
        ([comd.Reduce(comd.Count())], "needs a measurement of each atom"),
        ([comd.Reduce(comd.Named("e"))], "needs a measurement 'e'"),
        ([comd.Average(comd.Count(), 3, 4, interval=10)], "a multiple of every"),
        ([comd.Count(name="a,b")], "letters, digits or underscores"),
        ([comd.Count(name="total")], "is taken"),
        ([comd.Count(name="a"), comd.Count(name="a_x")], "is taken"),
        ([comd.Msd(average_every=k) for k in (1, 2, 3, 4)], "room for 3 vectors"),
        ([comd.Viscous(1) for _ in range(17)], "at most 16 outside forces"),
        ([comd.DeleteAtoms()], "acts only once"),
        ([comd.AnyPart("viscous", {"gamma": 1})], "takes no gamma"),
        ([comd.AnyPart("magnet", {})], 'has no part "magnet"'),
    ],
)
def test_a_refusal_gives_the_reason_and_changes_nothing(parts, reason):
    run = copper((True, True, False))
    for part in parts[:-1]:
        run.add(part)
    twin = run.copy()
    with pytest.raises(comd.InputError, match=reason):
        run.add(parts[-1])
    assert len(run.parts) == len(parts) - 1
    assert run.run(3)["total_energy"][-1] == twin.run(3)["total_energy"][-1]


def test_what_others_need_cannot_be_taken_away():
    run = furnished()
    run.add(comd.Reduce(comd.Named("centro")))
    with pytest.raises(comd.InputError, match="needs a measurement 'centro'"):
        run.remove("centro")
    with pytest.raises(comd.InputError, match="there is no group 'base'"):
        run.remove(Group("base"))
    with pytest.raises(comd.InputError, match="would have none of the groups"):
        run.atoms = run.atoms
    with pytest.raises(comd.InputError, match="needs --thermostat nose-hoover"):
        run.run(1, pressure=0)
    with pytest.raises(comd.InputError, match="add it first"):
        run.measure(comd.Msd())


def test_a_rotated_cell_takes_only_what_names_no_axis(alloy):
    run = comd.Simulation(alloy, potential="CuNi.eam.alloy")
    run.add(comd.NoseHoover(300, pressure=0))
    run.add(comd.Count(atoms=comd.Element("Ni")))
    assert run.run(10)["count"][-1] == 8
    for part in [comd.Count(atoms=TOP), comd.AddForce((1, 0, 0))]:
        with pytest.raises(comd.InputError, match="the cell is rotated"):
            run.add(part)


def test_a_selection_that_nests_too_deep_is_refused():
    region = TOP
    for _ in range(64):
        region = TOP | region
    with pytest.raises(comd.InputError, match="64 deep"):
        copper().select(region)


def test_a_default_name_is_found_beside_one_that_starts_it():
    run = copper()
    for part in [comd.Heat(0), comd.HeatFlux(), comd.HeatFlux(), comd.Heat(0)]:
        run.add(part)
    assert list(run.parts) == ["heat", "heatflux", "heatflux2", "heat2"]


def test_a_strain_by_its_flag_goes_on_while_fixes_come_and_go():
    run = copper()
    first = run.run(50, strain_rate={"z": 0.5})["lz"][0]
    friction = run.add(comd.Viscous(1))
    assert run.run(50)["lz"][-1] == pytest.approx(first * 1.1, rel=1e-12)
    run.remove(friction)
    assert run.run(1)["lz"][-1] == pytest.approx(first * 1.101, rel=1e-12)


def test_holding_atoms_on_a_restart_starts_the_fixes_anew(backend, tmp_path):
    run = copper(backend=backend, thermostat="nose-hoover")
    run.run(11)
    run.save(tmp_path / "state")
    later = comd.Simulation(restart=tmp_path / "state", freeze="z<3", backend=backend)
    assert later.run(30)["temperature"][-1] == run.run(30, freeze="z<3")["temperature"][-1]


def test_new_atoms_may_not_overlap_each_other_across_a_face():
    run = copper((True, True, False))
    with pytest.raises(comd.AtomsOverlap):
        run.apply(comd.CreateOnLattice("fcc", 3.59, Block(z=(20, 25))))


def test_atoms_stay_behind_a_box_also_at_the_steps_where_some_go():
    run = copper(temp=0)
    run.add(comd.ConstantEnergy(atoms=comd.Ids([0])))
    run.add(comd.Deform(rate={"x": 0.1}, remap="none"))
    run.add(comd.Evaporate(1, 2))
    moves = run.add(comd.Displacement())
    run.run(10)
    assert run.measure(moves)[1:, 3].max() < 1e-9


def test_a_measurement_does_not_tie_springs_anew():
    run = copper()
    run.add(comd.Spring(1))
    run.set_cell(run.atoms.cell * 1.01)
    moves = run.add(comd.Displacement())
    assert run.run(0)["spring_energy"][0] > 1
    assert not run.measure(moves).any()


def test_the_report_is_that_of_the_job_although_atoms_have_gone(program):
    run = copper()
    run.add(comd.Evaporate(1, 5))
    run.save("state")
    done = program("--restart state -N 12")
    assert "Part             : evaporate" in done.stdout
    assert json.loads(program.report.read_text())["options"]["steps"] == 12


def test_a_ramp_in_steps_cannot_go_on_in_a_minimisation():
    run = copper()
    run.add(comd.Spring(comd.Ramp(1, 2, steps=10)))
    with pytest.raises(comd.InputError, match="give it a time"):
        run.minimize()
    run.run(10)
    run.minimize()
    assert run.converged


def test_a_base_that_would_fly_on_and_a_thermostat_that_counts_it_draw_warnings():
    run = copper()
    run.add(comd.SetForce(atoms=run.group("top", TOP)))
    with pytest.warns(comd.SimulationWarning, match="in thermal motion, so they fly on"):
        run.run(1)
    run.add(comd.Move((0, 0, 0), atoms=Group("top")))
    run.run(1)
    with pytest.warns(
        comd.SimulationWarning, match="csvr counts 96 atoms that their forces do not"
    ):
        run.run(1, thermostat="csvr")


def test_deform_goes_on_from_a_box_that_was_set():
    run = copper()
    run.add(comd.Deform(rate={"z": 0.01}))
    run.run(10)
    run.set_cell([14.46, 14.46, 15])
    assert run.run(1)["lz"][-1] == pytest.approx(15 * 1.00022 / 1.0002, rel=1e-12)


def test_a_mean_is_over_the_atoms_of_what_it_is_made_of():
    run = copper()
    assert run.measure(comd.Reduce(comd.PotentialEnergy(atoms=TOP), "max")) == pytest.approx(-3.54)


def test_a_call_leaves_a_minimisation_as_it_is():
    run, plain = copper((True, True, False)), copper((True, True, False))
    run.add(comd.Call(lambda _: None, 2))
    run.minimize()
    plain.minimize()
    assert run.checksum == plain.checksum


def test_what_is_no_selection_is_a_type_error():
    with pytest.raises(TypeError, match="combine selections with &"):
        _ = TOP and Block()
    with pytest.raises(TypeError, match="Ids"):
        comd.Viscous(1, atoms=[1, 2])

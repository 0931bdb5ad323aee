"""What a structure's types, masses and velocities are taken to mean.

The energies are eV/atom at step 0, from LAMMPS 29 Sep 2021.
"""

import pytest
from driver import DATA, cube, lammps_potential
from samples import assert_close, read_frames

COPPER, IRON, CUPRONICKEL = "Cu_mishin1.eam.alloy", "AlFe_mm.eam.fs", "CuNi.eam.alloy"


def job(comd, potential, name, changes=None):
    """The flags that run a file of data/faults, with some of its text replaced."""
    text = (DATA / "faults" / name).read_text()
    for old, new in (changes or {}).items():
        assert old in text
        text = text.replace(old, new)
    (comd.folder / name).write_text(text)
    eam = f"{lammps_potential(potential)} --convention lammps" if potential else ""
    return f"{eam} --structure {name} -N 0"


def assert_warns(run, phrase):
    """Or, with no phrase, does not."""
    assert run.results["verdict"] == ("WARN" if phrase else "PASS"), run.output
    assert phrase in run.output


@pytest.mark.parametrize("ranks", [None, 3])
@pytest.mark.parametrize(
    ("name", "potential", "flags", "energy"),
    [
        ("iron_by_mass.data", IRON, "", -4.0010174604),
        ("three_types.data", CUPRONICKEL, "--elements Cu,Cu,Ni", -3.8125856663),
        ("three_types.data", CUPRONICKEL, "", -3.8125856663),
        ("unused_type.data", COPPER, "", -3.5320781311),
        ("unused_type.data", COPPER, "--elements Cu", -3.5320781311),
        ("unused_type.data", COPPER, "--elements Cu,NULL", -3.5320781311),
        ("charge.data", COPPER, "", -3.5323599402),
        ("full.data", COPPER, "", -3.5291643720),
        ("pair_zero.data", COPPER, "", -3.5325133748),
    ],
)
def test_the_energy_is_that_of_lammps(comd, name, potential, flags, energy, ranks):
    run = comd(f"{job(comd, potential, name)} {flags}", ranks=ranks)
    assert_close(run.rows[0]["potential_energy"], energy, 1e-9)
    assert_warns(run, "")


@pytest.mark.parametrize(
    ("mass", "flags", "element", "warning"),
    [
        ("55.9", "", "Fe", ""),
        ("26.98", "", "Al", ""),
        ("1", "", "Al", "it runs as Al unless --elements"),
        ("57", "", "Al", "it runs as Al unless --elements"),
        ("57", "--mass Fe=57", "Fe", ""),
        ("1.0", "--elements Fe", "Fe", ""),
        ("55.845", "--elements Al", "Al", "Al has the mass 55.845 amu"),
        ("63.546", "--elements Fe --mass Fe=55", "Fe", ""),
    ],
)
def test_the_mass_tells_the_element(comd, mass, flags, element, warning):
    run = comd(f"{job(comd, IRON, 'iron_by_mass.data', {'55.845': mass})} {flags}")
    assert run.report["options"]["elements"] == [element]
    assert_warns(run, warning)


def test_several_types_go_by_their_masses(comd):
    unnamed = {" # Cu": "", " # Ni": ""}
    run = comd(job(comd, CUPRONICKEL, "three_types.data", unnamed), ranks=2)
    assert_close(run.rows[0]["potential_energy"], -3.8125856663, 1e-9)


def test_a_placeholder_is_no_news_where_there_is_no_choice(comd):
    assert_warns(comd(job(comd, COPPER, "charge.data", {"63.546": "1"})), "")


@pytest.mark.parametrize("potential", [COPPER, None])
def test_the_mass_of_an_element_that_the_potential_lacks_is_refused(comd, potential):
    assert "the mass of Fe" in comd.refusal(job(comd, potential, "iron_by_mass.data"))


def test_a_list_with_repeats_overrides_the_names_in_the_file(comd):
    flags = job(comd, CUPRONICKEL, "three_types.data")
    run = comd(f"{flags} --elements Cu,Cu,Cu")
    assert run.report["options"]["elements"] == ["Cu"]
    assert_warns(run, "atom type 3 is Ni in the file, and Cu by --elements")
    assert_warns(run, "Cu has masses from 58.689 to 63.546 amu")


def test_an_isotope_is_noticed_and_can_be_run(comd):
    flags = job(comd, COPPER, "isotope.data")
    run = comd(flags)
    assert_warns(run, "--mass Cu=64.928")
    assert_close(run.rows[0]["kinetic_energy"], 0.0397858, 1e-7)
    run = comd(f"{flags} --mass Cu=64.928")
    assert_warns(run, "")
    assert_close(run.rows[0]["kinetic_energy"], 0.0406484887, 1e-8)


@pytest.mark.parametrize("potential", ["", "-e"])
def test_four_times_the_mass_is_half_the_speed(comd, potential):
    light = comd(f"{potential} {cube(4)} -N 20")
    heavy = comd(f"{potential} {cube(4)} -N 20 -D 2 --mass Cu=254.2 --dump out.xyz")
    assert_close(heavy.column("potential_energy"), light.column("potential_energy"), 1e-10)
    assert set(read_frames(comd.folder / "out.xyz")[0]["masses"]) == {254.2}
    assert_warns(comd(f"{potential} --structure out.xyz -N 0"), "--mass Cu=254.2")


def test_the_mass_of_an_element_that_is_not_in_use_is_refused(comd):
    assert "--mass names Ni" in comd.refusal("-e --mass Ni=60")


@pytest.mark.parametrize("ranks", [None, 3])
def test_velocities_in_the_other_unit_are_noticed(comd, ranks):
    flags = job(comd, COPPER, "velo_per_fs.xyz")
    run = comd(flags, ranks=ranks)
    assert_warns(run, "--velocity-unit A/fs gives 701 K")
    assert_close(run.rows[0]["kinetic_energy"], 0.0905862931e-6, 1e-11)
    run = comd(f"{flags} --velocity-unit A/fs", ranks=ranks)
    assert_warns(run, "")
    assert_close(run.rows[0]["kinetic_energy"], 0.0905862931, 1e-8)


@pytest.mark.parametrize("flags", ["--velocity-unit A/ps", "-T 300"])
def test_a_typed_choice_is_not_doubted(comd, flags):
    assert_warns(comd(f"{job(comd, COPPER, 'velo_per_fs.xyz')} {flags}"), "")


def test_a_column_of_no_known_unit_needs_the_flag(comd):
    flags = job(comd, COPPER, "velo_per_fs.xyz", {"velo": "vel"})
    assert "--velocity-unit" in comd.refusal(flags)
    run = comd(f"{flags} --velocity-unit A/fs")
    assert_close(run.rows[0]["kinetic_energy"], 0.0905862931, 1e-8)


@pytest.mark.parametrize(("title", "warning"), [("units = real", ""), ("", "--velocity-unit A/fs")])
def test_data_files_in_real_units(comd, title, warning):
    flags = f"{job(comd, COPPER, 'isotope.data', {'copper 65': title})} --mass Cu=64.928"
    path = comd.folder / "isotope.data"
    head, velocities = path.read_text().split("Velocities\n\n")
    lines = ["{} {}e-3 {}e-3 {}e-3\n".format(*line.split()) for line in velocities.splitlines()]
    path.write_text(f"{head}Velocities\n\n{''.join(lines)}")
    assert_warns(comd(flags), warning)
    run = comd(f"{flags} --velocity-unit A/fs" if warning else flags)
    assert_close(run.rows[0]["kinetic_energy"], 0.0406484887, 1e-8)


def test_charges_draw_a_warning(comd):
    run = comd(job(comd, COPPER, "charge.data", {"\n30 1 0.0": "\n30 1 0.4"}), ranks=3)
    assert_warns(run, "the charges, first on line 45, are ignored")
    assert_close(run.rows[0]["potential_energy"], -3.5323599402, 1e-9)


@pytest.mark.parametrize("ranks", [None, 3])
def test_atoms_that_overlap_are_refused(comd, ranks):
    message = comd.refusal(job(comd, COPPER, "close_pair.data"), ranks=ranks)
    assert "atom 33 overlaps atom" in message
    assert "--minimize" in message


def test_a_mask_that_holds_no_atom_is_harmless(comd):
    assert_warns(comd(job(comd, COPPER, "frozen.xyz", {" F\n": " T\n"})), "")

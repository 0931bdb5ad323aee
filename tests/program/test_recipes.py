"""Runs each recipe of docs/recipes.md as it stands."""

import sys

import numpy as np
import pytest
from driver import lammps_potential, mishin_copper
from manual import code, execute, page
from samples import AMU, fcc_sites, write_xyz

OPENING, *RECIPES = page("recipes.md").split("\n## ")


@pytest.mark.long
@pytest.mark.parametrize("recipe", RECIPES, ids=lambda text: text.splitlines()[0])
def test_a_recipe_prints_what_the_page_shows(tmp_path, recipe):
    mishin_copper()
    pytest.importorskip("matplotlib")
    output = execute(["bash", "-euc", code(OPENING + recipe, "sh")], tmp_path)
    warnings = recipe.count("`WARN`")
    assert output.count("Verdict         : PASS") + warnings == output.count("Verdict") > 1
    assert execute([sys.executable, "-c", code(recipe, "python")], tmp_path) == code(recipe, "text")
    assert len(list(tmp_path.glob("*.png"))) == code(recipe, "sh").count("comd-plot")


@pytest.mark.long
def test_a_recoil_of_10_kev_keeps_its_energy(comd, backend):
    cells, edge = 16, 3.52
    atoms = np.pad(edge * fcc_sites(cells), [(0, 0), (0, 3)])
    atoms[0, 3:] = np.array([1, 3, 5]) * np.sqrt(2 * 1e4 / (58.71 * AMU) / 35)
    columns = "Properties=species:S:1:pos:R:3:velo:R:3"
    structure = write_xyz(
        comd.folder / "hit.xyz", ["Ni"] * len(atoms), atoms, cells * edge * np.eye(3), columns
    )
    flags = f"{lammps_potential('Ni_u3.eam')} --convention lammps {structure} --velocity-unit A/fs"
    # A CPU has time for the first, hardest collisions. A GPU follows the cascade until it is spent.
    steps, left = (4000, 0.95) if backend == "openmp" else (20_000, 0.8)
    run = comd(f"{flags} --max-move 0.02 -D 2 -N {steps} -n 50", backend=backend, threads=None)
    assert len(atoms) * run.rows[0]["kinetic_energy"] == pytest.approx(1e4)
    assert run.rows[-1]["kinetic_energy"] < left * run.rows[0]["kinetic_energy"]
    assert len(atoms) * np.ptp(run.column("total_energy")) < 10

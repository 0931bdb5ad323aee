"""comd-plot."""

import json

import pytest

from comd_tools.thermo_plot import read_series, read_stress_strain

HEADER = "step,time_fs,total_energy,potential_energy,kinetic_energy,temperature,pressure_gpa"
ROWS = [[0, 0, -3.46, -3.54, 0.08, 600, 0.7], [10, 10, -3.46, -3.53, 0.07, 537, 1.1]]
TABLE = "\n".join([HEADER, *(",".join(map(str, row)) for row in ROWS)])
REPORT = json.dumps({"rows": [dict(zip(HEADER.split(","), row, strict=True)) for row in ROWS]})


@pytest.mark.parametrize("text", [TABLE, TABLE.replace(",", ";").replace(".", ","), REPORT])
def test_tables_and_reports_give_the_same_series(tmp_path, text):
    assert read_series(tmp_path / "run", text) == {
        "time_fs": [0, 10],
        "total_energy": [-3.46, -3.46],
        "potential_energy": [-3.54, -3.53],
        "temperature": [600, 537],
        "pressure_gpa": [0.7, 1.1],
    }


def test_stress_against_strain(tool, work):
    text = "ly,lz,xy,pzz,pxy\n10,20,1,0,0\n10,21,3,-5,-2"
    assert read_stress_strain(work, text, "z") == ([0, 0.05], [0, 5])
    assert read_stress_strain(work, text, "xy") == ([0, 0.2], [0, 2])
    (work / "pull.csv").write_text(text)
    assert tool("comd-plot", "pull.csv", "--strain", "z").returncode == 0
    assert (work / "pull.png").read_bytes().startswith(b"\x89PNG")
    assert "pxx" in tool("comd-plot", "pull.csv", "--strain", "x").stderr


def test_a_folder_is_refused(tool):
    assert tool("comd-plot", ".").returncode == 2


def test_dollars_in_a_name_and_values_that_cannot_be_drawn(tool, work):
    (work / "a$^$b.csv").write_text(TABLE + "\n20,inf,1e308,nan,0,0,0\n30,30,-1e308,0,0,0,0")
    assert tool("comd-plot", "a$^$b.csv").returncode == 0
    assert (work / "a$^$b.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("text", "message"),
    [("a,b\n1,2", "time_fs"), (TABLE + "\n20,20", "line 4"), ("{}", "'rows'"), ("{", "line 1")],
)
def test_unusable_files_are_refused(tool, work, text, message):
    (work / "run").write_text(text)
    result = tool("comd-plot", "run")
    assert result.returncode == 2
    assert message in result.stderr

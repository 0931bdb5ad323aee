"""Builds a copy of the program with the examples of docs/extending.md, for every back end."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).parents[1] / "program"))

import driver
from manual import page

SOURCES = ["src", "src-openmp", "src-cuda", "cmake", "pots", "scripts", "docs"]
JOB = "-e -x 5 -y 5 -z 5 -T 3000 --thermostat friction --drag-time 200"

LIBRARY, SETTING, COLUMN, METHOD, PART = re.findall(r"```cpp\n(.*?)```", page("extending.md"), re.S)


def insert(path, text, before):
    old = path.read_text()
    assert before in old
    path.write_text(old.replace(before, text + before, 1))


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    copy = tmp_path_factory.mktemp("extended")
    for folder in SOURCES:
        shutil.copytree(driver.ROOT / folder, copy / folder)
    for file in filter(Path.is_file, driver.ROOT.glob("[A-Z]*")):
        shutil.copy(file, copy)

    insert(copy / "src/settings/list.inc", SETTING, "SETTING(double, timeStep")
    column = COLUMN.replace('"friction"', '"friction" || settings.thermostat == "sloppy"')
    insert(copy / "src/physics/columns.inc", column, "RESULT(double, embeddingDerivative")
    (copy / "src/methods/friction.hpp").write_text(METHOD)
    sloppy = METHOD.replace("Friction", "Sloppy").replace("friction", "sloppy")
    (copy / "src/methods/sloppy.hpp").write_text(sloppy.replace("atom.path +=", "atom.path -="))

    (copy / "src/parts/fixes/gravity.hpp").write_text(PART)

    include, body = LIBRARY.split("\n", 1)
    main = f"""{include}
        #include "parts/fixes/gravity.hpp"
        int main() {{{body}
          comd::fixes::Gravity gravity;
          gravity.acceleration = 1e-5;
          copper.add(gravity);
          const comd::Outcome fallen = copper.run(10);
          const double weight = -fallen.last->reported.at(2).value;  // 3999 atoms of 6586 each
          return outcome.last->atoms == 3999 && !fallen.failure && int(weight) == 263 ? 0 : 1;
        }}"""
    (copy / "client.cpp").write_text(main)
    with (copy / "CMakeLists.txt").open("a") as lists:
        lists.write("add_executable(client client.cpp)\ntarget_link_libraries(client comd)\n")

    options = ["-DBUILD_TESTING=OFF", "-DCMAKE_BUILD_TYPE=None"]  # unoptimised is built soonest
    options.append(f"-DCOMD_MPI={'ON' if driver.HAS_MPI else 'OFF'}")

    def build(folder, options, targets):
        subprocess.run(["cmake", "-G", "Ninja", "-B", folder, *options], cwd=copy, check=True)
        words = ["cmake", "--build", folder, "-j", str(driver.CORES), "--target", *targets]
        subprocess.run(words, cwd=copy, check=True)

    build("build", [*options, "-DCOMD_CUDA=OFF"], ["all"])
    if shutil.which("nvcc"):  # these two have the kernels of methods and of fixes
        files = [f"CMakeFiles/comd_cuda.dir/src-cuda/{name}.cu.o" for name in ("backend", "tapes")]
        build("build-cuda", options, files)
    return copy / "build/bin"


@pytest.fixture
def comd(built, tmp_path, monkeypatch):
    monkeypatch.setattr(driver, "PROGRAM", built / "CoMD")
    return driver.Program(tmp_path)


def paths_in(dump):
    _, keys, *atoms = dump.read_text().splitlines()
    assert "path:R:1" in keys
    return [float(atom.split()[-1]) for atom in atoms]


def test_the_library_example_runs_with_the_new_part(built):
    subprocess.run([built / "client"], env=driver.environment(), check=True)


def test_the_setting_and_the_column_go_through_ranks_and_a_restart(comd, tmp_path):
    whole = comd(f"{JOB} -N 60 --dump whole.xyz", backend="openmp")
    assert whole.results["verdict"] == "PASS"
    comd(f"{JOB} -N 23 --checkpoint state", ranks=3 if driver.HAS_MPI else 1)
    assert comd("--restart state -N 37 --dump rest.xyz").checksum == whole.checksum
    assert comd("--restart state -N 37 --drag-time 300").checksum != whole.checksum
    paths = paths_in(tmp_path / "whole.xyz")
    assert paths == paths_in(tmp_path / "rest.xyz")
    assert 0.01 < min(paths) < max(paths) < 2


def test_a_column_that_is_replayed_otherwise_fails_the_audit(comd):
    run = comd.attempt(f"{JOB.replace('friction', 'sloppy')} -N 10")
    assert run.status == 1
    assert re.match(r"step 1: the path of atom", run.results["reasons"][0])

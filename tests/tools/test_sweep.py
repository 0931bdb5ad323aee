"""comd-validate sweep and reference, on a mock program."""

import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest


@pytest.fixture
def sweep(validate, mock_program):
    return lambda sizes, *words, **settings: validate(
        "sweep", "--sizes", sizes, "--program", mock_program, *words, **settings
    )


def test_it_carries_on_past_every_kind_of_failure(sweep, work):
    faults = "2=small 3=crash 4=hang 5=wrong 7=fail"
    result = sweep("2:7", "--timeout", "2", "--junit", "junit.xml", faults=faults)
    assert result.returncode == 1
    assert result.verdicts == ["SKIP", "FAIL", "FAIL", "FAIL", "PASS", "FAIL"]
    causes = ["too small", "killed", "timed out", "reference", "reference", "step 7"]
    assert [cause in reason for cause, reason in zip(causes, result.reasons, strict=True)] == [
        True
    ] * 6
    assert Path(result.cases[2]["log"]).read_text() == "started\n"
    assert "[6/6]" in result.stderr
    suite = ElementTree.parse(work / "junit.xml").find("testsuite")
    assert [suite.get(key) for key in ("tests", "failures", "skipped")] == ["6", "4", "1"]
    assert "<atom 3> &" in suite.findall("*/failure")[-1].get("message")


def test_a_huge_time_limit_and_a_long_command_are_taken(sweep, mock_program):
    program = f"env PADDING={'x' * 300} {mock_program}"
    assert sweep("3", "--timeout", "1e300", "--program", program).verdicts == ["PASS"]


def test_skipping_everything_is_no_success(sweep):
    assert sweep("3", faults="all=small").returncode == 1


def test_changed_physics_needs_a_group(sweep):
    assert sweep("4", "--", "-i", "2").verdicts == ["PASS"]
    assert sweep("4", "--", "-T", "300").verdicts == ["FAIL"]
    assert sweep("4:6", "--", "-T", "300").verdicts == ["PASS"] * 3


@pytest.mark.parametrize(
    "flags", [["-d", "pots"], ["-d", "../my work/pots"], ["-d../my work/pots"]]
)
def test_relative_paths_work_and_nothing_is_littered(sweep, work, flags):
    (work / "pots").mkdir()
    (work / "pots/Cu_u6.eam").touch()
    assert sweep("4", "--", *flags, "--thermo", "asked.csv").verdicts == ["PASS"]
    assert {path.name for path in work.iterdir()} == {"pots", "comd-logs", "out.json", "asked.csv"}
    assert not list(work.rglob("*.yaml"))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["9:3"], "FIRST:LAST"),
        (["0"], "above zero"),
        (["1:99999999999999"], "more than 1,000,000"),
        (["3", "--junit", "x" * 300], "too long"),
        (["3", "--", "-x", "5"], "size"),
        (["3", "--junit", "absent/junit.xml"], "no folder absent"),
    ],
)
def test_bad_input_is_refused(sweep, words, message):
    result = sweep(*words)
    assert result.returncode == 2
    assert message in result.stderr


def test_an_installed_tool_finds_its_package_and_program(validate, root, tmp_path, mock_program):
    shutil.copytree(root / "scripts/comd_tools", tmp_path / "share/comd/comd_tools")
    (tmp_path / "bin").mkdir()
    shutil.copy(root / "scripts/comd-validate", tmp_path / "bin")
    (tmp_path / "bin/CoMD").write_text(f'#!/bin/sh\nexec {mock_program} "$@"\n')
    (tmp_path / "bin/CoMD").chmod(0o755)
    result = validate("sweep", "--sizes", "3,4", folder=tmp_path / "bin", faults="4=wrong")
    assert result.verdicts == ["PASS", "FAIL"]


@pytest.fixture
def regenerate(tool, mock_program):
    words = ["--sizes", "4,31", "--program", mock_program, "--output", "new.csv"]
    return lambda faults: tool("comd-validate", "reference", *words, faults=faults).returncode


def test_new_bits_become_the_reference(regenerate, work):
    assert regenerate("all=diverge") == 0
    lines = (work / "new.csv").read_text().splitlines()
    assert "4,-3.460530802668,c9be755c2ff6e1ba,yes,CoMD 1.1" in lines
    assert "31,-3.460530021646,0f7b11e1887302f2,no,this program alone" in lines
    assert "100,-3.460530062932,b83a44ac9b96603c,yes,published" in lines


@pytest.mark.parametrize("faults", ["31=wrong", "4=fail"])
def test_only_sound_runs_become_the_reference(regenerate, work, faults):
    assert regenerate(faults) == 1
    assert not (work / "new.csv").exists()

"""Logs and reports state what a job is, and no flag that changes its result is left out."""

import json
import re

import pytest
from driver import cube

SMALL = f"-e {cube(2)}"
# Each is a job of its own.
JOBS = [
    "",
    "-N 50",
    "-D 2",
    "-T 300",
    "-r 0.1",
    "-l 3.6",
    "--seed 3",
    "--lattice bcc -l 2.87",
    "--vacuum 5",
    "--periodic xy",
    "--freeze z<1",
    "--mass Cu=65",
    "-t setfl",
    "--convention lammps",
    "--precision mixed",
    "--stop-drift",
    "--max-move 0.01",
    "--thermostat csvr",
    "--thermostat csvr --damping 50",
    "--thermostat csvr --target-temp 50",
    "--thermostat csvr --final-temp 50",
    "--thermostat csvr --final-temp 50 --ramp-steps 20",
    "--pressure 0",
    "--pressure 1",
    "--pressure 0 --couple tri",
    "--pressure 0 --pressure-damping 300",
    "--strain-rate z=0.01",
    "--strain-rate x=0.01",
    "--minimize",
    "--minimize --force-tolerance 0.1",
    "--minimize --pressure 0",
    "--minimize --pressure 0 --stress-tolerance 0.1",
]


def test_other_physics_is_another_job(comd):
    runs = [comd(f"{SMALL} {flags}") for flags in JOBS]
    assert [json.loads(run.field("Job")) for run in runs] == [run.report["job"] for run in runs]
    assert len({run.field("Job") for run in runs}) == len(JOBS)
    assert [bool(re.search("Reference +:", run.stdout)) for run in runs] == [not f for f in JOBS]


@pytest.mark.parametrize(
    "flags", [cube(3), "-n 7 --stress --msd --dump out.xyz", "-S 0.2 --check full", "-T 600 -D 1"]
)
def test_size_machine_and_output_are_no_part_of_it(comd, flags):
    assert comd(f"{SMALL} {flags}").report["job"] == {}

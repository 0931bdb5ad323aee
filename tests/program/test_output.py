"""What scripts written for CoMD rely on, and the reports."""

import json
import re
from datetime import datetime, timedelta

import pytest
import yaml
from driver import HANG_SECONDS, NO_GPU, cube, quoted, table_rows
from samples import assert_close

SMALL = f"-e {cube(4)}"
# Runs a command, and prints its peak memory in bytes. The report's own figure is taken before the
# report is written.
PEAK_MEMORY = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(1024 * resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=sys.stderr)"""


def only_line(phrase, run):
    [line] = [line for line in run.output.splitlines() if phrase in line]
    return line


def only_match(pattern, run):
    """Some scripts take the first match and some the last, with stderr merged or not."""
    [match] = re.findall(pattern, run.output)
    assert re.findall(pattern, run.stdout) == [match]
    return match


@pytest.mark.parametrize("ranks", [None, 2])
def test_patterns_in_use_match_once(comd, backend, ranks):
    run = comd(f"-e {cube(10)} -i {ranks or 1}", backend=backend, ranks=ranks)
    assert_close(float(only_match(r"Final energy\s+: (\S+)", run)), -3.460530357326, 1e-10)
    assert only_match(r"\s+eFinal/eInitial\s+:\s+(\S+)", run) == "1.000002"
    assert only_match(r"Final atom count : (\d+), no atoms lost", run) == "4000"
    assert only_match(r"\n  State checksum  : ([0-9a-f]{16})\n", run) == run.checksum
    assert only_match(r"\n  Verdict         : (\w+)\n", run) == "PASS"

    timers = run.report["timers"]
    total = only_match(r"\s+total\s+1\s+(\S+)", run)
    assert_close(float(total), timers["total"]["seconds"], 1e-4)
    rate = 4000 * 100 / (1e6 * timers["loop"]["max"])
    assert run.results["atoms_per_us"] == pytest.approx(rate)
    assert run.results["ns_per_day"] == pytest.approx(100e-6 * 86400 / timers["loop"]["max"])
    for pattern, value in {
        r"Average atom rate:\s+([\d.]+) atoms/us": rate,
        r"Average atom update rate: +([\d.]+) us/atom/task": (ranks or 1) / rate,
        r"Average all atom update rate: +([\d.]+) us/atom": 1 / rate,
    }.items():
        assert float(only_match(pattern, run)) == pytest.approx(value, rel=0.01)
    assert only_match(r"Timings for Rank (\d+)", run) == "0"
    assert only_match(r"Timing Statistics Across (\d+) Ranks:", run) == str(ranks or 1)


def test_step_table_has_eight_columns(comd):
    run = comd(f"{SMALL} -D 0.5")
    assert (
        "#  Loop   Time(fs)       Total Energy   Potential Energy     Kinetic Energy  Temperature"
        "   (us/atom)     # Atoms\n"
    ) in run.stdout
    assert run.column("step") == list(range(0, 101, 10))
    for words, row in zip(table_rows(run.stdout), run.rows, strict=True):
        assert re.fullmatch(r"\d+\.\d{4,}", words.pop(6))
        assert words == [
            str(row["step"]),
            f"{row['step'] / 2:.2f}",
            *(f"{row[f'{kind}_energy']:.12f}" for kind in ("total", "potential", "kinetic")),
            f"{row['temperature']:.4f}",
            "256",
        ]


def test_the_last_step_gets_a_row_and_a_note(comd):
    run = comd(f"{SMALL} -N 25 -n 10")
    assert run.column("step") == [0, 10, 20, 25]
    assert "last row comes early" in run.stdout


@pytest.mark.parametrize("flag", ["-N 0", "-s"])
def test_no_steps_no_rates(comd, flag):
    run = comd(f"{SMALL} {flag}")
    assert run.column("step") == [0]
    assert "Average" not in run.output
    assert run.results["atoms_per_us"] is None


def test_flags_are_read_as_getopt_reads_them(comd):
    run = comd("-x 9 -ex 3 --ny=4 -z5 -l -1 --nSteps 2")
    assert run.checksum == comd("-e -x 3 -y 4 -z 5 -N 2").checksum


def test_flags_that_pick_gpu_kernels_have_no_effect(comd):
    run = comd(f"{SMALL} -m warp_atom -H -L -I -P")
    assert re.findall(r" (-\w) ", only_line("no effect", run)) == ["-m", "-H", "-L", "-I", "-P"]
    assert run.checksum == comd(SMALL).checksum


@pytest.mark.parametrize("flag", ["--help", "--version"])
def test_information_is_printed_once(comd, flag):
    alone = comd(flag)
    assert alone.stdout.startswith("Usage:" if flag == "--help" else "CoMD 2.")
    assert comd(flag, ranks=3).stdout == alone.stdout


@pytest.mark.parametrize("name", ["CoMD-serial", "CoMD-mpi", "CoMD-openmp", "CoMD-openmp-mpi"])
def test_cpu_names_run_openmp(comd, name):
    run = comd(SMALL, name=name, backend=None)
    assert run.field("Back end") == "openmp (as asked)"
    [report] = comd.folder.glob("*.yaml")
    assert re.fullmatch(rf"{name}\.\d{{4}}:\d\d:\d\d-\d\d:\d\d:\d\d\.yaml", report.name)


@pytest.mark.parametrize("name", ["CoMD", "CoMD-cuda", "CoMD-cuda-mpi"])
def test_other_names_run_cuda(comd, cuda, name):
    assert comd(SMALL, name=name, backend=None).hardware["backend"] == cuda


@pytest.mark.parametrize(
    "how",
    [
        {"backend": "cuda"},
        {"backend": "cuda", "ranks": 2},
        {"backend": None, "name": "CoMD-cuda"},
        {"backend": None, "name": "CoMD-cuda-mpi"},
    ],
)
def test_asking_for_a_gpu_never_falls_back(comd, how):
    assert re.match("cannot run on the CUDA back end: .+", comd.refusal(SMALL, env=NO_GPU, **how))


def test_auto_says_why_it_takes_the_cpu(comd):
    run = comd(SMALL, backend=None, env=NO_GPU)
    assert re.fullmatch(r"openmp \(auto: .*(NVIDIA|CUDA|GPU).*\)", run.field("Back end"))


@pytest.mark.parametrize("flag", ["--backend openmp", "-m cpu_nl"])
def test_a_flag_overrides_the_name(comd, flag):
    assert comd(f"{SMALL} {flag}", name="CoMD-cuda", backend=None).hardware["backend"] == "openmp"


@pytest.mark.parametrize(("flags", "status"), [("-D 1e-5", 0), ("-D 15", 0), ("-D 200", 1)])
def test_yaml_holds_what_json_holds(comd, flags, status):
    run = comd.attempt(f"{SMALL} {flags}", ranks=2)
    assert run.status == status
    [path] = comd.folder.glob("*.yaml")
    assert json.dumps(yaml.safe_load(path.read_text())) == json.dumps(run.report)


def test_report_records_the_options(comd):
    run = comd("-e -t setfl -x 3 -y 4 -z 5 -T 300 -r 0.1 -D 2 -N 6 -n 3 -S 0.1 -a 0 -j 2", ranks=2)
    options = run.report["options"]
    assert options.pop("box") == pytest.approx([3 * 3.615, 4 * 3.615, 5 * 3.615])
    assert options == {
        "potential": "EAM",
        "potential_file": "Cu01.eam.alloy (built in), setfl",
        "convention": "comd",
        "elements": ["Cu"],
        "cutoff": 5.506786,
        "atoms_from": "3 x 4 x 5 fcc cells of 3.615 Angstroms",
        "cells": [3, 4, 5],
        "temperature": 300,
        "displacement": 0.1,
        "steps": 6,
        "print_rate": 3,
        "time_step_fs": 2,
        "thermostat": "none",
        "damping_fs": None,
        "target_temperature": None,
        "precision": "double",
        "skin": pytest.approx(0.5506786),
        "overlap": False,
        "gpu_aware_mpi": False,
        "mpi_self_halo": False,
        "stop_drift": False,
        **dict.fromkeys(["swap", "swap_every", "swap_trials", "swap_temperature"]),
        "check": "sample",
        "masses": [63.546],
        "seed": 0,
        "tilt": [0, 0, 0],
        "periodic": "xyz",
        "freeze": [],
        "stress": False,
        "msd": False,
        "minimize": False,
    } | dict.fromkeys(
        [
            "final_temperature",
            "ramp_steps",
            "pressure_gpa",
            "couple",
            "pressure_damping_fs",
            "strain_rate_per_ps",
            "max_move",
            "minimizer",
            "force_tolerance",
            "stress_tolerance",
        ]
    )
    assert (run.hardware["ranks"], run.hardware["grid"]) == (2, [1, 2, 1])


def test_the_date_follows_rfc_3339(comd):
    date = comd(f"{SMALL} -N 0", env={"TZ": "IST-5:30"}).report["program"]["date"]
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\+05:30", date)


def test_no_yaml(comd):
    comd(f"{SMALL} --no-yaml")
    assert list(comd.folder.iterdir()) == [comd.report]


@pytest.mark.long
def test_many_rows_take_no_more_memory_than_few(comd):
    few = comd(f"{cube(1)} -N 1000 -n 1").results["peak_host_bytes"]
    measure = ["/usr/bin/env", "python3", "-c", PEAK_MEMORY]
    run = comd(f"{cube(1)} -N 100000 -n 1 --thermo rows.csv", prefix=measure)
    assert int(run.stderr.split()[-1]) < few + 4e6
    assert run.column("step") == list(range(100001))


def test_rows_that_waited_on_disk_are_in_both_reports(comd):
    run = comd(f"{cube(1)} -N 1100 -n 1 --thermo rows.csv")
    [path] = comd.folder.glob("*.yaml")
    assert yaml.load(path.read_text(), yaml.CSafeLoader) == run.report
    lines = (comd.folder / "rows.csv").read_text().splitlines()[1:]
    assert [float(line.split(",")[2]) for line in lines] == run.column("total_energy")


def test_yaml_is_never_overwritten(comd):
    start = datetime.now()
    moments = (start + timedelta(seconds=second) for second in range(-1, HANG_SECONDS))
    older = {comd.folder / f"CoMD.{moment:%Y:%m:%d-%H:%M:%S}.yaml" for moment in moments}
    for path in older:
        path.write_text("older")
    run = comd(SMALL)
    [new] = set(comd.folder.glob("*.yaml")) - older
    assert new.name.endswith("-2.yaml")
    assert yaml.safe_load(new.read_text()) == run.report
    assert {path.read_text() for path in older} == {"older"}


def test_an_unwritable_working_folder_does_not_cost_the_result(comd):
    in_a_removed_folder = ["sh", "-c", 'mkdir gone && cd gone && rmdir ../gone && exec "$@"', "sh"]
    run = comd(f"{SMALL} --json {quoted(comd.report)}", prefix=in_a_removed_folder)
    assert re.search(r"Warning: cannot write CoMD\..*\.yaml", run.stderr)
    assert_close(float(run.field("Final energy")), -3.460530802668, 1e-10)


def test_the_first_row_appears_before_the_next_is_due(comd):
    with comd.background(f"{SMALL} -N 1000000000 -n 1000000000") as job:
        job.wait_for_row(0)
        job.process.kill()
        assert [row[0] for row in table_rows(job.finish().stdout)] == ["0"]


def test_a_run_that_ends_leaves_the_temporary_files_of_another(comd, tmp_path_factory):
    temporary = tmp_path_factory.mktemp("shared")
    env = {"TMPDIR": str(temporary)}
    with comd.background(f"{SMALL} -N 1000000000 -n 1000000000", env=env) as job:
        job.wait_for_row(0)
        needed = set(temporary.rglob("*"))
        comd(SMALL, env=env)
        assert set(temporary.rglob("*")) == needed
        job.process.kill()


def test_a_killed_run_leaves_all_its_rows(comd):
    with comd.background(f"{SMALL} -N 1000000000 -n 50 --thermo rows.csv") as job:
        job.wait_for_row(200)
        job.process.kill()
        printed = job.finish().stdout
    written = (comd.folder / "rows.csv").read_text()
    assert (printed[-1], written[-1]) == ("\n", "\n")
    assert abs(len(written.splitlines()[1:]) - len(table_rows(printed))) <= 1

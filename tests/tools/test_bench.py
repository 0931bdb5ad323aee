"""comd-bench's arithmetic and reports. The mock's rate is 3 times the root of its cores."""

import shutil

import pytest

from comd_tools.bench.gpu import WORKLOADS
from comd_tools.bench.scaling import nearest_cube

MOCK_LAMMPS = """#!/bin/sh
cores=$((${MOCK_RANKS:-1} * ${OMP_NUM_THREADS:-1}))
printf 'eam/omp\\nStep TotEng\\n 0 -3.54\\n'
echo "Loop time of $((${MOCK_RANKS:-1} * 2)) on $cores procs for 100 steps with 40000 atoms"
"""


@pytest.fixture
def bench(tool, mock_options):
    def run(*words, faults=""):
        result = tool("comd-bench", *words, *mock_options, "--json", "out.json", faults=faults)
        result.rows = result.report["results"]
        return result

    return run


def test_gpu_rows_and_plot(bench, work):
    words = ["--workloads", "solid:20,lj:5,melt:4:mixed", "--repeat", "2", "--plot", "rates.svg"]
    result = bench(*words, faults="all=gpu 5=fail")
    solid, failed, melt = result.rows
    assert solid["ratio"] == pytest.approx(solid["atoms_per_us"] / 72)
    assert (solid["bytes_per_atom"], len(solid["rates"])) == (300, 2)
    assert ("step 7" in failed["failure"], "atoms_per_us" in failed) == (True, False)
    assert (melt["checksum"], "ratio" in melt) == (f"{256 + 1000:016x}", False)
    assert result.returncode == 1
    assert "melt:4:mixed" in (work / "rates.svg").read_text()


def test_a_missing_published_potential_is_refused_before_any_run(tool, mock_options, work):
    words = ["gpu", "--workloads", "solid:3,published", "--published", str(work), *mock_options]
    result = tool("comd-bench", *words, faults="all=gpu")
    assert (result.returncode, result.stdout) == (2, "")
    assert f"Cu_mishin1.eam.alloy is not in {work}" in result.stderr


def test_repeats_must_agree(bench):
    result = bench("gpu", "--workloads", "solid:3", "--repeat", "2", faults="all=gpu all=once")
    assert "different checksums" in result.rows[0]["failure"]


def test_results_that_are_wrong_every_time_fail(bench):
    words = ["--workloads", "solid:3,solid:101,lj:20,lj:3", "--repeat", "1"]
    result = bench(*words, faults="all=gpu 3=diverge 101=wrong")
    solid, large, lennard_jones, unknown = result.rows
    assert "the reference checksum is 7202d271de861e1f" in solid["failure"]
    assert "from the bundled sizes" in large["failure"]
    assert "the reference checksum is ceb5d58109084b02" in lennard_jones["failure"]
    assert (result.returncode, unknown["reference"]) == (1, None)
    words[1] = "solid:3"
    assert bench(*words, "--no-reference", faults="all=gpu all=diverge").returncode == 0


def test_scaling_is_held_to_the_bundled_figures(bench):
    result = bench("weak", "--workload", "solid:3", "--repeat", "1", faults="all=wrong")
    assert ["eV/atom from the" in row["failure"] for row in result.rows] == [True, True]


def test_lammps_counts_at_the_better_of_ranks_and_threads(bench, work):
    (work / "lmp").write_text(MOCK_LAMMPS)
    (work / "lmp").chmod(0o755)
    result = bench(
        "cpu", "--workloads", "solid:3", "--cores", "4", "--repeat", "1", "--lammps", "./lmp"
    )
    assert [(row["workload"], row["peer"], row["ratio"]) for row in result.rows] == [
        ("solid:3", "LAMMPS by threads", 6 / 2),
        ("solid:3:mixed", "LAMMPS by threads", 6 / 2),
    ]
    assert [row["reference"] for row in result.rows] == ["matches the reference", None]


@pytest.mark.skipif(not shutil.which("lmp"), reason="needs LAMMPS")
def test_real_lammps_runs_each_workload_and_another_system_is_refused(tool, mock_program):
    words = ["--workloads", "solid:4,melt:4,long-tables:4,lj:4", "--precision", "double"]
    words += ["--repeat", "1", "--program", mock_program, "--json", "out.json"]
    *copper, lennard_jones = tool("comd-bench", "cpu", *words).report["results"]
    assert [row.get("peer") for row in copper] == ["LAMMPS"] * 3
    # The mock always reports the energy of EAM copper.
    assert "LAMMPS at -1.2436" in lennard_jones["failure"]


@pytest.mark.parametrize("by", ["ranks", "threads"])
@pytest.mark.parametrize(("series", "atoms"), [("strong", [108, 108]), ("weak", [108, 432])])
def test_scaling(bench, series, atoms, by):
    result = bench(series, "--workload", "solid:3", "--counts", "1,4", "--by", by, "--repeat", "1")
    assert [row["atoms"] for row in result.rows] == atoms
    assert [row["efficiency"] for row in result.rows] == [1, 0.5]


def test_strong_scaling_demands_one_checksum(bench, work):
    words = ["--workload", "solid:3", "--counts", "1,2,3", "--repeat", "1", "--plot", "strong.svg"]
    result = bench("strong", *words, faults="ranks2=diverge")
    assert ["failure" in row for row in result.rows] == [False, True, False]
    assert "efficiency" in (work / "strong.svg").read_text()


def test_weak_scaling_keeps_the_box_compact():
    boxes = [sorted(nearest_cube(count)) for count in (1, 7, 12, 4096)]
    assert boxes == [[1, 1, 1], [1, 1, 7], [2, 2, 3], [16, 16, 16]]


def test_gpu_also_times_long_runs_of_small_boxes():
    flags = {str(workload): workload.flags(workload.material.gpu_steps) for workload in WORKLOADS}
    for n in (5, 10, 20, 32):
        assert f"-z {n} -T 600 -D 1 -N 5000 -n 1000" in " ".join(flags[f"long-run:{n}"])
    assert "-N 100 -n 10 " in " ".join(flags["solid:20"])


def test_halo_gives_the_share_kept_and_passes_over_a_refused_transport(bench, work):
    words = ["halo", "--workloads", "solid:3", "--repeat", "1", "--plot", "halo.svg"]
    result = bench(*words, faults="all=gpu nccl=refuse")
    shares = [(row["halo"], row.get("kept")) for row in result.rows]
    assert shares == [("none", None), ("staged", 0.25), ("peer", 0.25), ("nccl", None)]
    assert "no such transport" in result.rows[3]["unavailable"]
    assert (result.returncode, result.rows[0]["checksum"]) == (0, f"{108 + 500:016x}")
    assert "solid:3 peer" in (work / "halo.svg").read_text()


@pytest.mark.parametrize(
    ("typed", "fault", "reason"),
    [
        (["--transports", "peer"], "refuse", "no such transport"),
        ([], "diverge", "checksum differs"),
        ([], "crash", "killed"),
    ],
)
def test_halo_fails(bench, typed, fault, reason):
    words = ["halo", "--workloads", "solid:3", "--repeat", "1", *typed]
    result = bench(*words, faults=f"all=gpu peer={fault}")
    [failed] = [row for row in result.rows if "failure" in row]
    assert (result.returncode, failed["halo"], reason in failed["failure"]) == (1, "peer", True)

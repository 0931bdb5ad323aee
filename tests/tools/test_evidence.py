"""What speaks for and against existing output. The samples are of 2.0.0's `-e -x 3 -y 3 -z 3`."""

import json
import random
import re
from pathlib import Path

import pytest

from comd_tools.errors import InputError
from comd_tools.validate import report
from comd_tools.validate.judge import judge
from comd_tools.validate.log_files import read_cases
from comd_tools.validate.physics import physics_of_flags
from comd_tools.validate.reference import read_references

LOG = (Path(__file__).parent / "data/default.log").read_text()
REPORT = (Path(__file__).parent / "data/default.json").read_text()
SLAB = LOG.replace("10.845 Angstroms", "20.845 Angstroms").replace("-3.46", "-3.28")


def foreign_log(n, kelvin=300, drift=0.0, lost=0, cooling=0.01):
    atoms, first = 4 * n**3, -3.4993
    return f"""Command Line Parameters:
  nx: {n}
  ny: {n}
  nz: {n}
  Initial Temperature: {kelvin} K
Initial energy : {first:.12f}, atom count : {atoms}
    0   0.00 {first:.12f} -3.5381 0.0388 300.0 0.0 {atoms}
  100 100.00 {first + drift:.12f} {cooling - 3.5381:.4f} 0.0288 200.0 4.7 {atoms - lost}
Simulation Validation:
  Final energy    : {first + drift:.12f}
  Final atom count : {atoms - lost}, no atoms lost
"""


def foreign_sweep(drift=0.0, **settings):
    return "".join(foreign_log(n, drift=drift + n * 1e-8, **settings) for n in (4, 5, 6))


def changed_report(section, **values):
    content = json.loads(REPORT)
    content[section] |= values
    return json.dumps(content)


@pytest.fixture
def judged(tmp_path):
    def run(text, flags="", references=True):
        (tmp_path / "input").write_text(text)
        cases = read_cases(tmp_path / "input", physics_of_flags(flags.split()))
        judge(cases, read_references() if references else {})
        return cases

    return run


def verdicts(cases):
    return [case.verdict for case in cases]


def test_a_log_and_a_report_say_the_same(judged):
    for (case,) in (judged(LOG), judged(REPORT)):
        assert (case.n, case.atoms, case.checksum) == (3, 108, "7202d271de861e1f")
        assert (case.verdict, case.reason) == ("PASS", "matches the reference")


@pytest.mark.parametrize(
    "text",
    [
        LOG.replace("PASS\n", "PASS\n  Reference       : the checksum is the bundled one\n"),
        changed_report("options", seed=0, masses=[63.55]),
    ],
)
def test_what_later_releases_add_to_a_default_run_changes_nothing(judged, text):
    assert [case.reason for case in judged(text)] == ["matches the reference"]


@pytest.mark.parametrize(
    ("old", "new", "options"),
    [
        ("  Precision", "  Seed             : 7\n  Precision", {"seed": 7}),
        ("63.55 amu", "64.928 amu", {"masses": [64.928]}),
        ("10.845 Angstroms", "10.846 Angstroms", {"box": [10.845, 10.845, 10.846]}),
        ("drawn for 600", "drawn for 300", {"temperature": 300.0}),
        (": double", ": mixed", {"precision": "mixed"}),
        ("Cu_u6.eam (built in)", "a/Ni.eam,a/Cu_u6.eam", {"potential_file": "Ni.eam,Cu_u6.eam, x"}),
        (
            "  Precision",
            "  Thermostat       : Langevin, 900 K, damping 50 fs\n  Precision",
            {"thermostat": "langevin", "target_temperature": 900.0, "damping_fs": 50.0},
        ),
    ],
)
def test_logs_and_reports_show_the_same_change_of_physics(judged, old, new, options):
    (logged,), (reported,) = (
        judged(LOG.replace(old, new)),
        judged(changed_report("options", **options)),
    )
    assert len(logged.physics) == 1
    assert logged.physics == reported.physics


@pytest.mark.parametrize(
    ("values", "reason"),
    [
        ({"checksum": "0" * 16}, "the reference checksum is 7202d271de861e1f"),
        ({"final_energy": -3.46052}, "from the reference"),
        ({"final_energy": 1e308}, "the final energy is nan"),
        ({"atoms": 107}, "ended with 107 atoms instead of 108"),
        ({"verdict": "FAIL", "reasons": ["step 5: a NaN"], "final_energy": None}, "step 5: a NaN"),
    ],
)
def test_wrong_reports_fail(judged, values, reason):
    (case,) = judged(changed_report("results", **values))
    assert case.verdict == "FAIL"
    assert reason in case.reason


def test_lost_atoms_fail_whatever_the_physics(judged):
    cases = judged(foreign_sweep() + foreign_log(7, lost=2))
    assert verdicts(cases) == ["PASS", "PASS", "PASS", "FAIL"]
    assert cases[3].reason == "ended with 1370 atoms instead of 1372"
    (case,) = judged(SLAB.replace(" 108\n     50", " 107\n     50"))
    assert case.reason == "had 107 atoms instead of 108"


@pytest.mark.parametrize(("text", "ending"), [(LOG, ": PASS"), (foreign_log(7), "count : 1372,")])
def test_a_log_that_is_cut_off_anywhere_fails(judged, text, ending):
    end = text.rindex(ending) + len(ending)
    others = foreign_sweep()
    for length in [*range(60, end - 200, 397), *range(end - 200, end)]:
        assert not judged(others + text[:length])[-1].passed, text[:length]
    assert judged(others + text[:end])[-1].passed


@pytest.mark.parametrize("place", range(3))
@pytest.mark.parametrize(
    "complaint",
    [
        "CoMD: error: unknown flag '--bad'; --help lists the flags",
        "CoMD: error on rank 1: out of memory",
        "There are not enough slots available in the system",
        "job.sh: line 4: ./CoMD-mpi: No such file or directory",
        "srun: error: Unable to create step for job 7",
    ],
)
def test_a_refused_run_among_good_ones_fails(judged, complaint, place):
    parts = [LOG, LOG]
    parts.insert(place, complaint + "\n")
    cases = judged("".join(parts))
    assert sorted(verdicts(cases)) == ["FAIL", "PASS", "PASS"]
    assert any(complaint in case.reason for case in cases)


def test_the_launcher_may_complain_of_a_run_that_was_too_small(judged):
    small = "Command Line Parameters:\nSimulation too small.\nmpirun detected that one or more\n"
    assert verdicts(judged(small + LOG)) == ["SKIP", "PASS"]


@pytest.mark.parametrize(("kelvin", "drift"), [(300, 5e-3), (300, -5e-4), (600, 1e-4)])
def test_sizes_that_all_drift_alike_confirm_nothing(judged, kelvin, drift):
    assert verdicts(judged(foreign_sweep(kelvin=kelvin), references=False)) == ["PASS"] * 3
    cases = judged(foreign_sweep(drift, kelvin=kelvin), references=False)
    assert verdicts(cases) == ["FAIL"] * 3
    assert f"drifted by {drift:.1e}" in cases[0].reason


def test_drift_counts_in_a_table_and_in_the_programs_warning(judged):
    table = "n,initial_energy,final_energy\n" + "".join(f"{n},-3.5,-3.495\n" for n in (4, 5, 6))
    assert verdicts(judged(table, "-T 300")) == ["FAIL"] * 3
    assert verdicts(judged(table, "--thermostat langevin")) == ["PASS"] * 3
    warning = "  Verdict         : WARN\n    - step 9: the energy had drifted by 0.003 eV/atom\n"
    assert verdicts(judged(foreign_sweep().replace("lost\n", "lost\n" + warning))) == ["FAIL"] * 3


def test_frozen_atoms_fail_whatever_the_physics(judged):
    assert all("did not move" in case.reason for case in judged(foreign_sweep(cooling=0)))


@pytest.mark.parametrize(
    "text", [SLAB, re.sub("3 x 3 x 3 fcc.*", "saved, at step 9", SLAB), SLAB.replace("fcc", "hcp")]
)
def test_a_run_with_no_other_size_rests_on_its_own_checks(judged, text):
    assert verdicts(judged(text + LOG)) == ["PASS", "PASS"]
    assert verdicts(judged(text.replace("-3.280529307837", "-3.27"))) == ["FAIL"]
    assert verdicts(judged("n,final_energy\n3,-3.28", "--vacuum 10")) == ["FAIL"]


@pytest.mark.parametrize(
    "text",
    [LOG, REPORT, foreign_log(4), "n,final_energy,atoms_per_us\n4,-3.46,1\n5,-3.46,2\n6,3,4"],
)
def test_damaged_files_are_judged_or_refused(judged, tmp_path, text):
    stream = random.Random(0)
    words = list(re.finditer(r'"[^"]*"|-?\d[\d.]*', text))
    damage = ["", "0", "-1", "1e308", "1e-320", "nan", "null", "[]", '"x"', "9" * 400, "9" * 5000]
    outcomes = set()
    for _ in range(100):
        start, end = stream.choice(words).span()
        try:
            cases = judged(text[:start] + stream.choice(damage) + text[end:])
            report.write_cases_as_json(tmp_path / "out.json", cases)
            outcomes.update(verdicts(cases))
        except InputError:
            outcomes.add("refused")
    assert outcomes & {"FAIL", "refused"}

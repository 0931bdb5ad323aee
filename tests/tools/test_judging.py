"""The rules by which energies and rates are judged."""

import random

import pytest

from comd_tools.validate.cases import Case, atoms_in_cube
from comd_tools.validate.judge import judge
from comd_tools.validate.physics import physics_of_flags
from comd_tools.validate.reference import Reference, read_references


def judged(energies, references=None, rates=None, **fields):
    cases = [
        Case(str(n), n, atoms_in_cube(n), final_energy=energy, rate=rates and rates[n], **fields)
        for n, energy in energies.items()
    ]
    judge(cases, references or {})
    return {case.n: case for case in cases}


def passing(cases):
    return [n for n, case in cases.items() if case.passed]


def scattered(sizes, centre=-3.46053005, scatter=1.65e-5, seed=0):
    stream = random.Random(seed)
    return {n: stream.gauss(centre, scatter / atoms_in_cube(n) ** 0.5) for n in sizes}


def test_every_run_of_correct_sizes_agrees_without_a_reference():
    energies = {1: -3.46051840455} | {n: figure.energy for n, figure in read_references().items()}
    sizes = sorted(energies)
    for length in (3, 4, 10, len(sizes)):
        for start in range(len(sizes) - length + 1):
            window = sizes[start : start + length]
            assert passing(judged({n: energies[n] for n in window})) == window


@pytest.mark.parametrize("seed", range(5))
def test_a_few_right_sizes_outvote_many_wrong_ones(seed):
    wrong = scattered(range(10, 60), centre=-3.45, scatter=1, seed=seed)
    assert passing(judged(wrong | scattered(range(60, 65), seed=seed))) == list(range(60, 65))


def test_two_sizes_are_not_a_group():
    assert passing(judged(scattered([10, 11]))) == []


def test_two_equal_groups_leave_no_winner():
    assert passing(judged(scattered([10, 11, 12]) | scattered([13, 14, 15], centre=-3.4))) == []


def test_frozen_atoms_do_not_outvote_moving_ones():
    cases = judged(scattered(range(3, 9)) | dict.fromkeys(range(9, 40), -3.460523233086))
    assert passing(cases) == list(range(3, 9))
    assert "did not move" in cases[9].reason


def test_one_energy_at_every_size_is_right_at_zero_kelvin():
    cold = physics_of_flags(["-T", "0"])
    cases = judged(dict.fromkeys([4, 5, 6], -3.538079224686), read_references(), physics=cold)
    assert passing(cases) == [4, 5, 6]


def test_the_reference_outranks_an_agreeing_group():
    assert passing(judged(scattered([9, 10, 11, 120], centre=-3.4605), read_references())) == []


def test_a_size_past_the_reference_is_judged_by_the_bundled_sizes():
    assert passing(judged({150: -3.460530060, 151: -3.4605303}, read_references())) == [150]


@pytest.mark.parametrize(("checksum", "verdict"), [("a" * 16, "PASS"), ("b" * 16, "FAIL")])
def test_checksums_must_equal_the_reference(checksum, verdict):
    references = {4: Reference(-3.46, "a" * 16, witnesses=())}
    assert judged({4: -3.46}, references, checksum=checksum)[4].verdict == verdict


@pytest.mark.parametrize("sizes", [range(1, 101), [1, 2, 3, 20, 100]])
def test_a_steep_smooth_climb_in_rate_is_believed_and_a_jump_is_not(sizes):
    rates = {n: 1 / (20 / atoms_in_cube(n) + 1 / 3000) for n in sizes}
    assert {case.verdict for case in judged(scattered(sizes), rates=rates).values()} == {"PASS"}
    rates[3] *= 20
    cases = judged(scattered(sizes), rates=rates)
    assert [n for n, case in cases.items() if case.verdict == "WARN"] == [3]


@pytest.mark.parametrize(
    "flags",
    [
        "-i 2 -j2 --zproc=2",
        "-T 600.0 -N100 -D 1",
        "-T 5 -T 600",
        "-eHn 5",
        "--backend cuda -S .2",
        "--strict --no-yaml",
        "--seed 0 -N 1e2",
        "--mass Cu=63.55",
        "--pre double",
    ],
)
def test_flags_that_leave_the_physics_alone(flags):
    assert not physics_of_flags(flags.split())


@pytest.mark.parametrize(
    "flags",
    [
        "-T300",
        "-t setfl",
        "--precision=mixed",
        "-s",
        "--unheard-of",
        "--seed 7",
        "--mass Cu=65",
        "--velocity-unit A/fs",
        "--str a.xyz",
        "--v",
        "-p a/Ni_u3.eam,a/Cu_u6.eam",
    ],
)
def test_flags_that_change_the_physics(flags):
    assert physics_of_flags(flags.split())

"""Long tables, long cutoffs and cards with little shared memory, which take slower paths."""

import pytest
from driver import cube
from samples import ModelMetal, assert_close

METALS = {
    "long-tables": ModelMetal(cutoff=6, points=25_000),
    "long-cutoff": ModelMetal(cutoff=10, points=5000),
}
HOT = f"{cube(7)} -T 3000 -D 2 -N 60"


@pytest.mark.parametrize("metal", METALS.values(), ids=METALS)
@pytest.mark.parametrize("convention", ["comd", "lammps"])
def test_energy_matches_the_formula(comd, metal, convention):
    run = comd(f"{metal.write(comd.folder)} {cube(3)} -N 0 --convention {convention}")
    assert_close(run.rows[0]["potential_energy"], metal.fcc_energy(), 1e-7)


@pytest.mark.parametrize("metal", METALS.values(), ids=METALS)
@pytest.mark.parametrize("cap", ["", "--gpu-shared-memory 4", "--gpu-shared-memory 48"])
@pytest.mark.parametrize("lists", ["half", "full"])
def test_cuda_equals_openmp(comd, cuda, metal, cap, lists):
    flags = f"{metal.write(comd.folder)} {HOT}"
    run = comd(f"{flags} {cap} --gpu-lists {lists}", backend=cuda)
    assert run.results["list_builds"] > 1
    assert run.rows == comd(flags).rows


@pytest.mark.parametrize("kib", [4, 48, 100])
@pytest.mark.parametrize("potential", ["-e", "--precision mixed"])
@pytest.mark.parametrize("lists", ["half", "full"])
def test_cuda_with_little_shared_memory_equals_openmp(comd, cuda, potential, kib, lists):
    flags = f"{potential} {HOT} --gpu-lists {lists}"
    assert comd(f"{flags} --gpu-shared-memory {kib}", backend=cuda).rows == comd(flags).rows


def test_cuda_advises_mixed_precision_for_large_jobs_on_long_tables(comd, cuda):
    def advises(flags, backend=cuda):
        return "--precision mixed would be" in comd(f"{flags} --plan", backend=backend).stdout

    job = f"-e -t setfl {cube(40)}"
    assert advises(job)
    assert not advises(job, backend="openmp")
    assert not advises(f"{job} --precision mixed")
    assert not advises(f"-e {cube(40)}")
    assert not advises(f"-e -t setfl {cube(10)}")

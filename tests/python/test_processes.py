"""The package in a host program that forks, has threads, or ends MPI."""

import pytest
from test_simulation import python

FORKING = """
import multiprocessing, os
def work(seed):
    try:
        run = comd.Simulation(**CRYSTAL, seed=seed, backend=BACKEND)
        run.run(20)
        return run.checksum
    except comd.InputError as error:
        return str(error)
def go_on(_):
    try:
        alive.run(20)
        return alive.checksum
    except comd.InputError as error:
        return str(error)
alive = comd.Simulation(**CRYSTAL, backend=BACKEND)
alive.run(5)
with multiprocessing.get_context("fork").Pool(2) as pool:
    print(*pool.map(work, [1, 2]), *pool.map(go_on, [0]), sep="\\n")
print(work(1), work(2), go_on(0), sep="\\n")
"""


def test_a_fork_after_threaded_calls_works_or_says_why_not(tmp_path, backend):
    lines = python(f"BACKEND = {backend!r}{FORKING}", tmp_path, threads=2).stdout.splitlines()
    children, parent = lines[:3], lines[3:]
    assert [len(checksum) for checksum in parent] == [16] * 3
    if backend == "cuda":
        assert all("method spawn" in message for message in children)
    else:
        assert children == parent


def test_any_thread_may_call(tmp_path, backend):
    script = f"""
from concurrent.futures import ThreadPoolExecutor
runs = [comd.Simulation(**CRYSTAL, backend={backend!r}) for _ in "ab"]
for _ in range(3):
    with ThreadPoolExecutor(1) as pool:
        pool.submit(runs[0].run, 10).result()
runs[1].run(30)
print(runs[0].checksum == runs[1].checksum)
with ThreadPoolExecutor(1) as pool:
    pool.submit(runs.clear).result()
"""
    assert python(script, tmp_path).stdout == "True\n"


def test_the_environment_and_the_hosts_cuda_context_are_left_alone(tmp_path, backend):
    script = f"""
import ctypes, subprocess
before = subprocess.check_output("env")
run = comd.Simulation(**CRYSTAL, backend={backend!r})
run.run(10)
context = ctypes.c_void_p()
if run.backend == "cuda":
    ctypes.CDLL("libcuda.so.1").cuCtxGetCurrent(ctypes.byref(context))
print(subprocess.check_output("env") == before, context.value)
"""
    assert python(script, tmp_path).stdout == "True None\n"


def test_mpi_may_end_while_a_simulation_is_alive(tmp_path, backend):
    pytest.importorskip("mpi4py")
    script = f"""
from mpi4py import MPI
run = comd.Simulation(**CRYSTAL, comm=MPI.COMM_WORLD, backend={backend!r}, xproc=2)
run.run(10)
MPI.Finalize()
try:
    run.run(10)
except comd.InputError as error:
    print(error)
del run
"""
    done = python(script, tmp_path, ["mpirun", "-np", "2"])
    assert (done.stdout.count("MPI has been finalised"), done.stderr) == (2, "")


def test_a_restart_holds_no_more_memory_than_a_crystal(tmp_path):
    script = """
import ctypes
class Heap(ctypes.Structure):
    _fields_ = [(name, ctypes.c_size_t) for name in "a b c d mapped f g used i j".split()]
heap = ctypes.CDLL(None).mallinfo2
heap.restype = Heap
def held(**start):
    before = heap()
    run = comd.Simulation(backend="openmp", **start)
    run.run(1)
    after = heap()
    run.save("state")
    return after.used + after.mapped - before.used - before.mapped
crystal = held(**CRYSTAL | {"nx": 25, "ny": 25, "nz": 25})
print((held(restart="state") - crystal) / 62_500)
"""
    assert float(python(script, tmp_path).stdout) < 30  # bytes an atom; a copy would take 104

"""Stands in for CoMD: prints its layout and writes its reports, without computing anything.

MOCK_FAULTS holds entries like `4=crash`, whose left side is a size, `ranks2`, `threads2`, a
transport or `all`.
"""

import argparse
import json
import os
import random
import signal
import sys
import time
from pathlib import Path

INITIAL_ENERGY = -3.460523233086
BUNDLED = Path(__file__).parents[2] / "scripts/comd_tools/reference.csv"
FIRST_WRONG_STEP = 37

parser = argparse.ArgumentParser(allow_abbrev=False)
for flag, default in {"-x": 20, "-y": 20, "-z": 20, "-N": 100, "-n": 10, "-T": 600}.items():
    parser.add_argument(flag, type=int, default=default)
for flag in ("-d", "-t", "--precision", "--backend", "--json", "--dump", "--thermo", "--halo"):
    parser.add_argument(flag)
parser.add_argument("-e", action="store_true")
options, _ = parser.parse_known_args()

atoms = 4 * options.x * options.y * options.z
ranks = int(os.environ.get("MOCK_RANKS", 1))
threads = int(os.environ.get("OMP_NUM_THREADS", 1))
labels = {str(options.x), f"ranks{ranks}", f"threads{threads}", options.halo, "all"}
entries = (entry.split("=") for entry in os.environ.get("MOCK_FAULTS", "").split())
faults = {fault for label, fault in entries if label in labels}

if options.backend == "cuda" and "gpu" not in faults:
    sys.exit("CoMD: error: no GPU")
if options.d and not Path(options.d, "Cu_u6.eam").exists():
    sys.exit("CoMD: error: no potential")
if "refuse" in faults:
    print("CoMD: error: no such transport here")
    sys.exit(2)
if "small" in faults:
    sys.exit("Simulation too small.")
if "crash" in faults:
    os.kill(os.getpid(), signal.SIGKILL)
if "hang" in faults:
    print("started", flush=True)
    if "MOCK_PID" in os.environ:  # a link appears whole or not at all
        Path(os.environ["MOCK_PID"]).symlink_to(str(os.getpid()))
    time.sleep(60)
if "once" in faults and not Path("has-happened").exists():
    Path("has-happened").touch()
    faults.add("diverge")

figures = {line.split(",")[0]: line.split(",") for line in BUNDLED.read_text().splitlines()}
figure = figures.get(str(options.x)) if options.x == options.y == options.z else None
default = options.e and options.T == 600 and not options.t and options.precision != "mixed"


def checksum(step):
    right = int(figure[2], 16) if figure and default and step == 100 else atoms + step
    return f"{right ^ ('diverge' in faults and step >= FIRST_WRONG_STEP) << 60:016x}"


scattered = -3.46053005 + random.Random(atoms).gauss(0, 1) * 1e-5 / atoms**0.5
energy = float(figure[1]) if figure else scattered
energy += (options.T - 600) * 1e-7 + ("wrong" in faults) * 2e-5
verdict, reasons = ("FAIL", ["step 7: <atom 3> & \x1b[0m"]) if "fail" in faults else ("PASS", [])
rate = 3.0 * (ranks * threads) ** 0.5 / (4 if options.halo else 1)

print(f"Simulation Validation:\n  Initial energy  : {INITIAL_ENERGY}")
print(f"  Final energy    : {energy:.12f}\n  Final atom count : {atoms}, no atoms lost")
print(f"  State checksum  : {checksum(options.N)}")
print(f"  Verdict         : {verdict}", *(f"    - {reason}" for reason in reasons), sep="\n")
print(f" Average atom rate:  {rate:.2f} atoms/us")

Path("CoMD.2026:01:02-03:04:05.yaml").touch()
if options.thermo:
    Path(options.thermo).write_text("step\n")
if options.dump:
    lines = [f"Cu {atom} 0 0 0 0 0 63.55 0 0 0 -3.5" for atom in range(atoms)]
    if "diverge" in faults and options.N >= FIRST_WRONG_STEP:
        lines[11] = "Cu 11 0 0 1e-17 0 0 63.55 1e-11 0 0 -3.5"
    Path(options.dump).write_text("\n".join([str(atoms), f"energy={energy}", *lines]))
if options.json:
    steps = sorted({*range(0, options.N, options.n), options.N})
    report = json.loads(Path(__file__).with_name("data").joinpath("default.json").read_text())
    report["hardware"] = {"backend": options.backend or "openmp", "device": "mock", "ranks": ranks}
    row = report["rows"][0] | {"total_energy": energy, "atoms": atoms}
    report["rows"] = [row | {"step": step, "checksum": checksum(step)} for step in steps]
    report["results"] |= {
        "atoms": atoms,
        "final_energy": energy,
        "checksum": checksum(options.N),
        "verdict": verdict,
        "reasons": reasons,
        "atoms_per_us": rate,
        "backend_bytes": 300 * atoms,
        "peak_host_bytes": 500 * atoms,
    }
    Path(options.json).write_text(json.dumps([] if "garbled" in faults else report))
sys.exit(verdict == "FAIL")

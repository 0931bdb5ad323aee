"""--dump-format, --dump-columns, gzip and --msd. tests/python has other programs read the files."""

import gzip
import zlib

import numpy as np
import pytest
from driver import ROOT, cube, lammps_potential
from samples import assert_close, read_frames

HOT = f"-e {cube(3)} -T 9000 -D 2"
NAMES = ["out.xyz.gz", "out.lammpstrj", "out.lammpstrj.gz"]


def members_of(data):
    texts = []
    while data:
        member = zlib.decompressobj(wbits=31)
        texts.append(member.decompress(data))
        assert member.eof
        data = member.unused_data
    return texts


@pytest.mark.parametrize(
    "dump",
    [
        "out.gz --dump-every 5 --dump-columns ids,unwrapped,stresses",
        "out.lammpstrj --dump-every 5",
        "out.data.gz --dump-format lammps-data",
    ],
)
def test_a_file_of_several_blocks_is_the_same_on_any_ranks(comd, backend, dump):
    flags = f"-e -x 10 -y 10 -z 22 -T 3000 --periodic xz --strain-rate xz=5 -N 10 --dump {dump}"
    path = comd.folder / dump.split()[0]
    comd(flags, threads=3)
    alone = path.read_bytes()
    comd(flags, backend=backend, ranks=3)
    assert path.read_bytes() == alone


@pytest.mark.parametrize("name", ["out.xyz", "out.lammpstrj"])
def test_each_frame_is_one_gzip_member(comd, name):
    for path in (name, f"{name}.gz"):
        comd(f"{HOT} -N 20 --dump {path} --dump-every 10")
    members = members_of((comd.folder / f"{name}.gz").read_bytes())
    assert len(members) == 3
    assert b"".join(members) == (comd.folder / name).read_bytes()


@pytest.mark.parametrize("name", NAMES)
def test_a_restart_goes_on_with_a_torn_file(comd, name):
    files = f"--dump {name} --dump-every 10"
    path = comd.folder / name
    comd(f"{HOT} -N 20 --checkpoint state")
    comd(f"{HOT} -N 40 {files}")
    whole = path.read_bytes()
    path.write_bytes(whole[:-500])
    comd(f"--restart state -N 20 {files}", ranks=2)
    assert path.read_bytes() == whole


@pytest.mark.parametrize("dump", [*NAMES, "out.data --dump-format lammps-data"])
def test_every_format_is_read_back(comd, dump):
    alloy = f"{lammps_potential('CuNi.eam.alloy')} --convention lammps"
    frames = "" if "data" in dump else "--dump-every 7"
    start = f"--composition Ni=0.3,Cu=0.7 {cube(3)} --periodic xy --strain-rate xy=20"
    last = comd(f"{alloy} {start} -D 0.5 -N 60 {frames} --dump {dump}").rows[-1]
    run = comd(f"{alloy} --structure {dump.split()[0]} -N 0", ranks=2, threads=2)
    assert (run.results["verdict"], run.report["options"]["periodic"]) == ("PASS", "xy")
    for column in ("potential_energy", "kinetic_energy"):
        assert_close(run.rows[0][column], last[column], 1e-10)


def test_a_gzipped_potential_is_the_same_potential(comd):
    packed = gzip.compress((ROOT / "pots/Cu_u6.eam").read_bytes())
    (comd.folder / "Cu.eam.gz").write_bytes(packed)
    assert comd(f"{HOT} -p Cu.eam.gz -N 10").checksum == comd(f"{HOT} -N 10").checksum
    (comd.folder / "Cu.eam.gz").write_bytes(packed[:-4])
    assert "damaged or cut short" in comd.refusal(f"{HOT} -p Cu.eam.gz")
    assert "damaged or cut short" in comd.refusal("-e --structure Cu.eam.gz", ranks=2)


def test_columns_are_picked(comd):
    # A frame this large takes its stress from the same sums as its atoms'.
    comd(f"-e {cube(9)} -r 0.1 -N 0 --dump out.xyz --dump-columns stresses,ids")
    [frame] = read_frames(comd.folder / "out.xyz")
    assert frame.keys["Properties"] == "species:S:1:pos:R:3:id:I:1:stresses:R:6"
    assert frame["id"].ravel().tolist() == list(range(1, 2917))
    assert_close(frame["stresses"].sum(axis=0)[0], float(frame.keys["stress"].split()[0]), 1e-14)


@pytest.mark.parametrize(
    ("flags", "reason"),
    [
        ("--dump-format xyz", "needs --dump"),
        ("--dump a --dump-columns charges", "unwrapped"),
        ("--dump a --dump-format lammps-data --dump-every 5", "holds one frame"),
        ("--dump a --dump-format lammps-data --dump-columns forces", "has no forces"),
    ],
)
def test_what_a_format_cannot_hold_is_refused(comd, flags, reason):
    assert reason in comd.refusal(f"{HOT} {flags}")


def test_msd_is_that_of_the_trajectory_on_any_ranks_and_across_a_restart(comd, backend):
    alloy = f"{lammps_potential('CuNi.eam.alloy')} --composition Cu=0.5,Ni=0.5 --convention lammps"
    job = f"{alloy} {cube(3)} -l 3.9 -T 9000 -D 2 --msd -n 100"
    run = comd(f"{job} -N 600 --dump out.xyz --dump-every 20 --thermo rows.csv")
    frames = read_frames(comd.folder / "out.xyz")
    moves = np.diff([frame["pos"] for frame in frames], axis=0)
    travel = (moves - 11.7 * np.rint(moves / 11.7)).sum(axis=0)
    assert abs(travel).max() > 6
    for element in ("Cu", "Ni"):
        mine = travel[np.ravel(frames[0]["species"]) == element]
        assert_close(run.rows[-1][f"msd_{element}"], (mine**2).sum(axis=1).mean(), 1e-8)
    assert (comd.folder / "rows.csv").read_text().split()[0].endswith(",msd_Cu,msd_Ni")

    comd(f"{job} -N 333 --checkpoint state -S 0.02", backend=backend, ranks=4)
    unwrapped = "--dump last.xyz --dump-columns unwrapped"
    rest = comd(f"--restart state -N 267 -n 100 {unwrapped}", backend=backend, ranks=2)
    assert rest.rows[1:] == run.rows[4:]
    assert_close(read_frames(comd.folder / "last.xyz")[0]["pos"], frames[0]["pos"] + travel, 1e-8)

    state = comd.folder / "state"
    state.write_bytes(state.read_bytes()[:-8] + bytes([1] * 8))
    assert "damaged" in comd.refusal("--restart state")


def test_msd_counts_from_when_it_is_first_asked_for_and_leaves_out_the_strain(comd, backend):
    comd(f"-e {cube(3)} -T 0 --strain-rate z=1,xy=2 -N 20 --checkpoint state")
    run = comd("--restart state --msd -N 30", backend=backend, ranks=2)
    assert run.rows[0]["msd_Cu"] == 0
    assert run.rows[-1]["msd_Cu"] < 1e-12

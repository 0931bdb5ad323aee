"""--checkpoint and --restart."""

import json
import os
import re
import signal
import struct

import numpy as np
import pytest
from driver import DATA, cube, lammps_potential, quoted, table_rows
from samples import ModelMetal, assert_close, read_frames

HOT = f"{cube(4)} -T 4000 -D 2"
LANGEVIN = "--thermostat langevin --damping 50 --target-temp 2500"
SAVED = DATA / "release-2.0.0/thermostat.checkpoint"


@pytest.mark.parametrize("settings", ["-e", f"-e {LANGEVIN}", "--precision mixed"])
def test_37_steps_and_63_equal_100(comd, backend, settings):
    whole = comd(f"{HOT} {settings}")
    comd(f"{HOT} {settings} -N 37 --checkpoint state", ranks=4)
    rest = comd("--restart state -N 63", backend=backend)
    assert rest.column("step") == [37, *range(40, 101, 10)]
    assert rest.rows[1:] == whole.rows[4:]


def test_an_alloy_slab_restarts_on_more_ranks(comd, backend):
    flags = (
        f"{lammps_potential('CuNi.eam.alloy')} --composition Cu=0.5,Ni=0.5 --vacuum 15 {HOT} "
        f"--convention lammps --precision mixed {LANGEVIN}"
    )
    comd(f"{flags} -N 37 --checkpoint state", backend=backend)
    assert comd("--restart state -N 63", ranks=5).rows[-1] == comd(flags).rows[-1]


def test_a_checkpoint_may_replace_the_one_it_started_from(comd):
    comd(f"-e {HOT} -N 30 --checkpoint state")
    comd("--restart state -N 30 --checkpoint state --checkpoint-every 7")
    assert comd("--restart state -N 40").checksum == comd(f"-e {HOT}").checksum
    assert [path.name for path in comd.folder.glob("state*")] == ["state"]


def test_a_checkpoint_is_written_through_a_link(comd):
    comd(f"-e {HOT} -N 0 --checkpoint state")
    (comd.folder / "link").symlink_to("state")
    comd("--restart link -N 10 --checkpoint link")
    assert comd("--restart state -N 0").column("step") == [10]


def test_a_lost_potential_is_explained(comd):
    comd(f"{ModelMetal().write(comd.folder)} {HOT} -N 0 --checkpoint state")
    (comd.folder / "model.eam.alloy").unlink()
    assert re.search(r"model.eam.alloy.*[ (]-[dp]\b", comd.refusal("--restart state"))


def test_a_typed_time_step_and_thermostat_override_the_saved_ones(comd):
    comd(f"-e {HOT} {LANGEVIN} -N 10 --checkpoint state")
    run = comd("--restart state -N 10 -D 0.5 --thermostat none")
    assert run.column("time_fs") == [20, 25]
    assert_close(run.results["final_energy"], run.results["initial_energy"], 1e-4)


def scramble(word):
    word %= 2**64
    word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    word = (word ^ word >> 27) * 0x94D049BB133111EB % 2**64
    return word ^ word >> 31


def hash_of(words, start=0):
    for word in words:
        start = scramble(start + 0x9E3779B97F4A7C15) ^ scramble(word + start * 0xD1342543DE82EF95)
    return start


def rewrite(path, changes, before=b"", after=b""):
    """Changes a checkpoint's header, and puts bytes around its atoms."""
    content = path.read_bytes()
    magic, version, length, _ = struct.unpack_from("<8sIIQ", content)
    text = json.dumps(json.loads(content[24 : 24 + length]) | changes).encode()
    front = struct.pack("<8sIIQ", magic, version, len(text), hash_of(text))
    path.write_bytes(front + text + before + content[24 + length :] + after)


def test_what_a_later_release_adds_is_skipped_unless_it_is_needed(comd):
    comd(f"-e {HOT} -N 37 --checkpoint state")
    sizes = {"notes": 5, "atoms": 256 * 64, "more notes": 3}
    sections = [{"name": name, "bytes": size} for name, size in sizes.items()]
    rewrite(comd.folder / "state", {"sections": sections, "new_key": 1}, b"hello", b"bye")
    assert comd("--restart state -N 63", ranks=2).checksum == comd(f"-e {HOT}").checksum
    rewrite(comd.folder / "state", {"needs": ["notes"]})
    assert 'that this program lacks: "notes"' in comd.refusal("--restart state")


@pytest.mark.parametrize("precision", ["mixed", "double"])
def test_a_box_whose_edge_was_rounded_down_keeps_its_grid(comd, backend, precision):
    vacuum = {"mixed": "4088.77000001", "double": "4088.7700000000007"}[precision]
    flags = f"-e {cube(2)} --vacuum {vacuum} --precision {precision}"
    assert comd(f"{flags} -N 37 --checkpoint state").report["options"]["box"][2] == 4096
    assert comd("--restart state -N 63", backend=backend).checksum == comd(flags).checksum


def test_a_restart_keeps_the_masses(comd):
    flags = f"-e {HOT} --mass Cu=64.928"
    comd(f"{flags} -N 37 --checkpoint state")
    rest = comd("--restart state -N 63")
    assert (rest.report["options"]["masses"], rest.checksum) == ([64.928], comd(flags).checksum)
    assert rest.checksum != comd(f"-e {HOT}").checksum


@pytest.mark.parametrize("key", ["pair", "convention", "precision", "method"])
def test_a_setting_with_an_unknown_name_is_refused(comd, key):
    comd(f"{cube(3)} -N 0 --checkpoint state")
    rewrite(comd.folder / "state", {key: "other"})
    assert "that this program lacks" in comd.refusal("--restart state")


def test_the_format_is_as_documented(comd):
    run = comd(f"-e {HOT} -N 37 --checkpoint state --dump out.xyz", ranks=3)
    content = (comd.folder / "state").read_bytes()
    magic, version, length, header_hash = struct.unpack_from("<8sIIQ", content)
    text, body = content[24 : 24 + length], content[24 + length :]
    assert (magic, version, header_hash) == (b"CoMDckpt", 2, hash_of(text))
    header = json.loads(text)
    assert (header["step"], header["time_fs"], header["atoms"]) == (37, 74, 256)

    checksum = 0
    for id_, species, x, y, z, vx, vy, vz in struct.iter_unpack("<8Q", body):
        checksum += hash_of([species, x, vx, y, vy, z, vz], start=id_)
    assert checksum % 2**64 == header["checksum"] == int(run.checksum, 16)

    atoms = np.array(sorted(struct.iter_unpack("<2Q6d", body)))
    [frame] = read_frames(comd.folder / "out.xyz")
    assert list(atoms[:, 0]) == list(range(256))
    assert_close(atoms[:, 2:5], frame["pos"], 0)
    assert_close(atoms[:, 5:], frame.velocities(), 1e-15)


def flip(content, place):
    return content[:place] + bytes([content[place] ^ 1]) + content[place:][1:]


DAMAGE = {
    "empty": (lambda content: b"", "not a checkpoint"),
    "magic": (lambda content: flip(content, 0), "not a checkpoint"),
    "version": (lambda content: flip(content, 9), "format 257"),
    "header length": (lambda content: flip(content, 15), "damaged"),
    "header": (lambda content: content.replace(b'"step":37', b'"step":38'), "damaged"),
    "id": (lambda content: flip(content, -64), "damaged"),
    "position": (lambda content: flip(content, -48), "damaged"),
    "velocity": (lambda content: flip(content, -8), "damaged"),
    "short": (lambda content: content[:-64], "damaged"),
    "long": (lambda content: content + b"\0", "damaged"),
}


@pytest.mark.parametrize(
    ("part", "ranks"), [*((part, None) for part in DAMAGE), ("header", 3), ("velocity", 3)]
)
def test_a_damaged_file_is_refused(comd, part, ranks):
    damage, cause = DAMAGE[part]
    (comd.folder / "state").write_bytes(damage(SAVED.read_bytes()))
    assert re.search(f"state .*{cause}", comd.refusal("--restart state", ranks=ranks))


def test_a_changed_potential_is_refused_and_a_moved_one_is_not(comd):
    first = comd(f"{ModelMetal().write(comd.folder)} {HOT} -N 5 --checkpoint state")
    (comd.folder / "model.eam.alloy").rename(comd.folder / "moved")
    ModelMetal(offset=1e-9).write(comd.folder)
    assert "different potential" in comd.refusal("--restart state")
    assert comd("--restart state -p moved -N 0").checksum == first.checksum


@pytest.mark.parametrize(
    ("flag", "cause"),
    [
        ("-t setfl", "different potential"),
        ("--precision mixed", "--precision"),
        ("--convention lammps", "--convention"),
        ("-T 300", "-T"),
    ],
)
def test_flags_that_contradict_the_file_are_refused(comd, flag, cause):
    assert cause in comd.refusal(f"--restart {quoted(SAVED)} {flag}")


FULL_DISK = ["prlimit", "--fsize=65536"]  # a write past that fails as it does on a full disk
OVER_THE_LIMIT = f"-e {cube(7)} -N 10"


def test_a_full_disk_leaves_the_last_checkpoint_and_the_result(comd):
    comd(f"{OVER_THE_LIMIT} --checkpoint state")
    saved = (comd.folder / "state").read_bytes()
    run = comd("--restart state -N 10 --checkpoint state", prefix=FULL_DISK)
    [reason] = run.results["reasons"]
    assert reason.startswith("step 20 was not saved")
    assert [path.read_bytes() for path in comd.folder.glob("state*")] == [saved]
    assert run.checksum == comd("--restart state -N 10").checksum


def test_a_full_disk_ends_the_dump_but_not_the_run(comd):
    run = comd(f"{OVER_THE_LIMIT} --dump out.xyz --dump-every 5", prefix=FULL_DISK)
    [reason] = run.results["reasons"]
    assert reason.startswith("step 0: cannot write out.xyz")
    assert run.checksum == comd(OVER_THE_LIMIT).checksum


@pytest.mark.parametrize(("stop", "ranks"), [(signal.SIGTERM, None), (signal.SIGUSR1, 2)])
def test_a_signal_to_one_rank_saves_and_stops(comd, backend, stop, ranks):
    flags = f"-e {cube(3)} -T 4000 -D 2 {LANGEVIN}"
    endless = f"{flags} -i {ranks or 1} -N 1000000000 -n 100 --checkpoint state"
    with comd.background(endless, backend=backend, ranks=ranks) as job:
        job.wait_for_row(100)
        os.kill(max(job.rank_ids()) if ranks else job.process.pid, stop)
        run = job.finish()
    step = int(table_rows(run.stdout)[-1][0])
    assert (run.status, run.field("Verdict")) == (0, "WARN")
    assert f"a signal stopped the run at step {step} of" in run.stdout
    assert comd("--restart state -N 20").checksum == comd(f"{flags} -N {step + 20}").checksum


def test_a_killed_run_restarts_from_its_last_regular_save(comd):
    with comd.background(f"-e {HOT} -N 1000000000 --checkpoint state --checkpoint-every 7") as job:
        job.wait_for_row(20)
        job.process.kill()
        job.finish()
    rest = comd("--restart state -N 0")
    step = rest.rows[0]["step"]
    assert step >= 14
    assert step % 7 == 0
    assert rest.checksum == comd(f"-e {HOT} -N {step}").checksum

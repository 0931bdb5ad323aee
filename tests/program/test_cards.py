"""Which GPU each process takes, with the mock driver. The ranks of these jobs are on one node."""

import re

import pytest
from driver import cube, fleet

SMALL = f"-e {cube(4)} -N 1"
UUID = "GPU-f0f1f2f3-f4f5-f6f7-f8f9-fafbfcfdfe0"


def cards(run):
    return "".join(seat["uuid"][-1] for seat in run.report["placement"])


def bound(comd, flags, visible):
    """Each rank is shown two cards of its own, as under Slurm's --gpu-bind."""
    script = comd.folder / "bind"
    script.write_text(
        f"#!/bin/bash\nshown=({visible})\n"
        "export MOCK_VISIBLE=${shown[${OMPI_COMM_WORLD_RANK:-$PMI_RANK}]}\n"
        'exec "$@"\n'
    )
    script.chmod(0o755)
    launcher = ["mpirun", "-np", str(len(visible.split())), script]
    return comd(flags, backend="cuda", prefix=launcher, **fleet(gpus=2))


@pytest.mark.parametrize("flags", ["", "--screen --slow-below 0 -N 100"])
def test_no_card_is_left_idle_by_a_binding(comd, flags):
    run = bound(comd, f"{SMALL} {flags}", "01 23 01 23")
    assert sorted(cards(run)) == list("0123")
    assert run.results["verdict"] == "PASS"


@pytest.mark.parametrize(
    ("device", "ranks", "taken"), [("2", None, "2"), ("3,1", 2, "31"), (f"{UUID}1", None, "1")]
)
def test_device_chooses(comd, device, ranks, taken):
    run = comd(f"{SMALL} --device {device}", backend=None, ranks=ranks, **fleet(gpus=4))
    assert cards(run) == taken


@pytest.mark.parametrize("device", ["4", f"{UUID}7"])
def test_a_device_that_is_not_there_is_refused(comd, device):
    message = comd.refusal(f"{SMALL} --device {device}", backend=None, **fleet(gpus=4))
    assert re.search(f"--device {device} names a GPU that is not here.*{UUID}3", message)


@pytest.mark.parametrize("variable", ["SLURM_LOCALID", "MPI_LOCALRANKID"])
def test_the_tasks_of_a_farm_spread_out(comd, variable):
    runs = [
        comd(f"{SMALL} --task-farm", backend="cuda", **fleet(gpus=3, **{variable: str(task)}))
        for task in range(4)
    ]
    assert "".join(map(cards, runs)) == "0120"

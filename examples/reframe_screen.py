"""A ReFrame check that screens a partition, and logs its rates.

reframe -c reframe_screen.py -r -S num_tasks=256 -S num_tasks_per_node=4 -S backend=cuda
"""

import json
import os
import shlex
from pathlib import Path
from typing import Any

import reframe as rfm
import reframe.utility.sanity as sn
from reframe.core.builtins import performance_function, run_before, sanity_function, variable


@rfm.simple_test
class ComdScreen(rfm.RunOnlyRegressionTest):
    descr = "Every rank gives CoMD's known bits, and none is slow"
    valid_systems = ["*"]  # noqa: RUF012
    valid_prog_environs = ["*"]  # noqa: RUF012
    time_limit = "30m"

    program = variable(str, value=os.environ.get("COMD", "CoMD"))
    backend = variable(str, value="auto")
    cells = variable(int, value=100)  # along an edge; checksums up to 100 are bundled
    duration = variable(float, value=600.0)
    slow_below = variable(float, value=0.8)

    @run_before("run")
    def set_command(self) -> None:
        self.executable = shlex.quote(self.program)
        self.executable_opts = [
            *("-e", "-x", str(self.cells), "-y", str(self.cells), "-z", str(self.cells)),
            *("--backend", shlex.quote(self.backend), "--screen", "--duration", str(self.duration)),
            *("--slow-below", str(self.slow_below), "--no-yaml"),
            *("--json", "screen.json", "--drain-list", "screen.drain"),
        ]
        self.keep_files = ["screen.json", "screen.drain"]

    def screen_report(self) -> Any:
        return json.loads(Path(self.stagedir, "screen.json").read_text(encoding="utf-8"))

    @sanity_function
    def all_ranks_are_cleared(self) -> Any:
        if not Path(self.stagedir, "screen.json").exists():
            return sn.assert_true(False, "CoMD wrote no report: see its stderr")
        report = self.screen_report()
        # ReFrame fills in the braces of a message.
        reasons = "; ".join(report["results"]["reasons"]).replace("{", "{{").replace("}", "}}")
        return sn.all(
            [
                sn.assert_eq(len(report["screen"]), self.job.num_tasks, "{0} of {1} ranks ran"),
                sn.assert_eq(report["results"]["verdict"], "PASS", reasons),
            ]
        )

    @performance_function("atoms/us")
    def median_rate(self) -> float:
        return float(self.screen_report()["results"]["atoms_per_us"])

    @performance_function("atoms/us")
    def slowest_rate(self) -> float:
        return float(min(rank["atoms_per_us"] for rank in self.screen_report()["screen"]))

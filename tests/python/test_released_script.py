"""What release 2.1.0's package gave, and every later one must."""

import sys

from driver import DATA
from manual import execute

RELEASE = DATA / "release-2.1.0"


def test_a_released_script_prints_what_it_always_has(tmp_path):
    printed = execute([sys.executable, RELEASE / "script.py"], tmp_path)
    assert printed == (RELEASE / "script.txt").read_text()

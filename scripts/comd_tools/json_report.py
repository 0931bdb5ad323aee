"""Reads the report of CoMD --json, so that its users can rely on its keys and their types."""

import json
import math
from typing import Any

from .text_files import LARGEST

_NULL = type(None)
_NUMBER = (int, float)
_NUMBER_OR_NULL = (int, float, _NULL)  # JSON has no NaN, so a run that blew up holds null

# A list stands for any number of items like its one.
# fmt: off
_SHAPE = {
    "options": {
        "potential": str, "potential_file": (str, _NULL), "convention": (str, _NULL),
        "elements": [str], "atoms_from": str, "box": [_NUMBER], "temperature": _NUMBER_OR_NULL,
        "displacement": _NUMBER, "steps": int, "time_step_fs": _NUMBER, "thermostat": str,
        "damping_fs": _NUMBER_OR_NULL, "target_temperature": _NUMBER_OR_NULL, "precision": str,
        "seed": (int, _NULL), "masses": [_NUMBER],
    },
    "job": dict,
    "hardware": {"backend": str, "device": str, "ranks": int},
    "rows": [{
        "step": int, "total_energy": _NUMBER_OR_NULL, "potential_energy": _NUMBER_OR_NULL,
        "kinetic_energy": _NUMBER_OR_NULL, "atoms": int, "checksum": str,
    }],
    "results": {
        "atoms": int, "initial_energy": _NUMBER_OR_NULL, "final_energy": _NUMBER_OR_NULL,
        "checksum": (str, _NULL), "verdict": str, "reasons": [str],
        "atoms_per_us": _NUMBER_OR_NULL, "backend_bytes": int, "peak_host_bytes": int,
    },
}
# fmt: on
_SINCE_2_0_0 = {"seed", "masses", "job"}


def parse_json(text: str) -> Any:
    """Raises ValueError. A number too large to compute with becomes NaN, or is refused if whole."""
    try:
        return json.loads(text, parse_float=_real, parse_int=_whole, parse_constant=_real)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def parse_report(text: str) -> dict[str, Any]:
    """Raises ValueError, which names what is amiss."""
    report: dict[str, Any] = parse_json(text)
    _check(report, _SHAPE, "")
    results = report["results"]
    if results["verdict"] not in ("PASS", "WARN", "FAIL"):
        raise ValueError(f"its verdict is {results['verdict']!r}")
    complete = report["rows"] and results["checksum"] and results["final_energy"] is not None
    if results["verdict"] != "FAIL" and not (complete and results["atoms"] > 0):
        raise ValueError("it passes without atoms, rows, a final energy or a checksum")
    return report


def _real(text: str) -> float:
    return float(text) if abs(float(text)) < LARGEST else math.nan


def _whole(text: str) -> int:
    if math.isnan(_real(text)):
        raise ValueError(f"a number has {len(text)} digits")
    return int(text)


def _check(value: Any, shape: Any, place: str) -> None:
    if not isinstance(value, type(shape) if isinstance(shape, dict | list) else shape):
        raise ValueError(f"{place or 'it'} cannot be {json.dumps(value)[:40]}")
    if isinstance(shape, list):
        for item in value:
            _check(item, shape[0], place)
    elif isinstance(shape, dict):
        for key, part in shape.items():
            name = f"{place}.{key}" if place else key
            if key in value:
                _check(value[key], part, name)
            elif key not in _SINCE_2_0_0:
                raise ValueError(f"it lacks {name!r}")

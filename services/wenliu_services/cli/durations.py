"""Lengths of time as options take them."""

import re

from wenliu.errors import InvalidInput

_UNIT_SECONDS = {"d": 86_400, "h": 3600, "m": 60, "s": 1}


def read_duration(text: str, option: str) -> float:
    parts = re.fullmatch(r"(\d+(?:\.\d+)?) ?([smhd]?)", text.strip())
    if not parts:
        raise InvalidInput(f"{option} takes a time such as 30s, 10m, 2h or 1d, not {text!r}")
    return float(parts[1]) * _UNIT_SECONDS[parts[2] or "s"]


def written_duration(seconds: float) -> str:
    unit = next((unit for unit, size in _UNIT_SECONDS.items() if seconds % size == 0), "s")
    return f"{seconds / _UNIT_SECONDS[unit]:g}{unit}"

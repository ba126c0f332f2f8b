"""Refuses a number out of range without waiting for PyTorch, which the constructors import.

ranges.json is copied from their annotations by `python -m tests.config.test_ranges`.
"""

import json
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from smallwits.config.checks import checked_value

RANGES = Path(__file__).with_suffix(".json")
"""By command or class, and then by key: the bounds, as arguments of `Field`."""


def check_ranges(command: str, values: dict[str, Any]) -> None:
    ranges = json.loads(RANGES.read_text(encoding="utf-8"))
    owners = [("", command, values)]
    owners += [(f"{g}.", str(p.get("_target_")), p) for g, p in values.items() if type(p) is dict]
    for prefix, owner, settings in owners:
        for key, bounds in ranges.get(owner, {}).items():
            if type(value := settings.get(key)) in (int, float):
                kind = float if float in map(type, (value, *bounds.values())) else int
                checked_value(prefix + key, value, Annotated[kind, Field(**bounds)])

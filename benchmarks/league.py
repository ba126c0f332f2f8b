"""Times a league of 30 bots, and one of 300, on every core."""

import os
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.classroom import write_class
from benchmarks.measure import Comparison, command

BOTS = 30


def league_seconds(bots: int, is_simple: bool) -> float:
    with TemporaryDirectory() as folder:
        write_class(students := Path(folder, "students"), bots, is_simple)
        keys = f"agents={students}", "entry=move", f"hydra.run.dir={folder}/out"
        return command("league", *keys)[0]


def comparisons() -> Iterator[Comparison]:
    cores, mixed = os.cpu_count(), league_seconds(BOTS, is_simple=False)
    few, many = (league_seconds(bots, is_simple=True) for bots in (BOTS, 10 * BOTS))
    what = f"League of {BOTS} bots, 5 of them faulty, on {cores} cores"
    yield Comparison(what, mixed, f"{BOTS} simple bots", few, "s")
    what = f"League of {10 * BOTS} simple bots"
    yield Comparison(what, many, f"{BOTS} of them, times 10", 10 * few, "s")

"""Times a league of 30 bots, and one of 300, on every core."""

import os
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.classroom import write_class
from benchmarks.measure import Comparison, command

BOTS = 30


def league_seconds(bots: int) -> float:
    with TemporaryDirectory() as folder:
        write_class(students := Path(folder, "students"), bots)
        return command("league", f"agents={students}", "entry=move", f"hydra.run.dir={folder}/out")[
            0
        ]


def comparisons() -> Iterator[Comparison]:
    few, many = league_seconds(BOTS), league_seconds(10 * BOTS)
    what = f"League of {10 * BOTS} bots on {os.cpu_count()} cores"
    yield Comparison(what, many, f"{BOTS} bots, times 10", 10 * few, "s")

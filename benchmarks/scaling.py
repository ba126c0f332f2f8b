"""Compares the time and memory of whole commands at their usual size and at ten times that."""

from collections.abc import Iterator
from tempfile import TemporaryDirectory

from benchmarks.measure import Comparison, command

CASES = {
    "Default run": (100_000, "train"),
    "Cribbage match": (200_000, "evaluate", "agent=greedy"),
}


def comparisons() -> Iterator[Comparison]:
    for title, (games, *arguments) in CASES.items():
        with TemporaryDirectory() as folder:
            # The first, tiny run only fills the cache of compiled code.
            _, usual, large = (
                command(*arguments, f"games={count}", f"hydra.run.dir={folder}/{count}")
                for count in (100, games, 10 * games)
            )
        what, peer = f"{title}, {10 * games:,} games", f"{games:,} games"
        yield Comparison(what, 10 * games / large[0], peer, games / usual[0], "games/s")
        yield Comparison(what, large[1], peer, usual[1], "MB")

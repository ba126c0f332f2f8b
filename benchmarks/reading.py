"""Checks that the time to read a file of labelled moves grows in proportion to its size."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measure import Comparison, seconds
from smallwits.data.labelled_file import read_labelled, write_labelled
from smallwits.data.move_labels import solved_moves
from smallwits.games.tictactoe.rules import TicTacToe


def comparisons() -> Iterator[Comparison]:
    game = TicTacToe()
    with TemporaryDirectory() as folder:
        usual, large = Path(folder, "usual.txt"), Path(folder, "large.txt")
        write_labelled(usual, game, solved := solved_moves(game))
        rows = len(solved.states)
        large.write_bytes(10 * usual.read_bytes())
        ten, one = (
            min(seconds(partial(read_labelled, f, game)) for _ in range(3)) for f in (large, usual)
        )
    yield Comparison("Reading 45,200 rows", 10 * rows / ten, "4,520 rows", rows / one, "rows/s")

"""`make ladder-check`: the games that are too large for CI, against their published figures.

Counts are of reachable positions, finished ones included. Those of Connect Four are John Tromp's,
and those of m,n,k T. Lundström's.
"""

import sys
import time

import torch

import smallwits
from smallwits.core.game import title
from smallwits.games.dots_and_boxes import DotsAndBoxes
from smallwits.solvers.index import Index
from smallwits.solvers.symmetry import first_alike
from smallwits.solvers.tables import solved_once, table_of

PUBLISHED = [
    ("connect4", {"columns": 4, "rows": 5}, 1_706_255, 0),
    ("connect4", {"columns": 5, "rows": 4}, 3_945_711, 0),
    ("mnk", {"rows": 4, "columns": 4, "k": 3}, 6_036_001, 1),
    ("hex", {"size": 4}, 9_386_235, 1),
    ("mnk", {"rows": 4, "columns": 4, "k": 4}, 9_722_011, 0),
    ("connect4", {"columns": 4, "rows": 6}, 15_835_683, 0),
    ("connect4", {"columns": 5, "rows": 5}, 69_763_700, 0),
    ("connect4", {"columns": 6, "rows": 4}, 94_910_577, -1),
    ("dots_and_boxes", {"rows": 3, "columns": 3}, None, -1),
]


class ThreeBoxesAhead(DotsAndBoxes):
    """X gets three extra boxes. This game is a draw exactly if O wins the usual one 6 to 3."""

    def outcome(self, state):
        return (self.finished(state) * (state[:, 1] + 3).sign()).float()


def finished_positions(table):
    """Counts the finished positions, which a table leaves out and the published counts include."""
    game, symmetry = table.levels.game, table.levels.symmetry
    ends = Index(game.initial(0, "cpu"))
    for state in table.levels.index.states.split(20_000):
        after = game.successors(state)[game.legal_moves(state)]
        if (over := game.finished(after)).any():
            ends.add(symmetry.representative(after[over])[0])
    firsts = (first_alike(symmetry.equivalents(part)) for part in ends.states.split(100_000))
    return sum(int((first == torch.arange(len(symmetry))).sum()) for first in firsts)


def holds(name, options, positions, value):
    game, started = smallwits.make_game(name, **options), time.perf_counter()
    table, seconds = table_of(game), time.perf_counter() - started
    count = table.positions + finished_positions(table)
    result = smallwits.audit(smallwits.load_agent("perfect", game))
    print(
        f"{title(game)}: {count:,} positions, {table.positions:,} unfinished, value"
        f" {table.game_value}, NashConv {result.nash_conv}; the table took {seconds:.0f} s",
        flush=True,
    )
    solved_once.cache_clear()
    return positions in (count, None) and (table.game_value, result.nash_conv) == (value, 0)


if __name__ == "__main__":
    torch.set_num_threads(1)
    wrong = [row for row in PUBLISHED if not holds(*row)]
    if table_of(ThreeBoxesAhead(3, 3)).game_value:
        wrong.append("the margin of 3x3 boxes")
    sys.exit(f"error: these do not hold: {wrong}" if wrong else print("All hold."))

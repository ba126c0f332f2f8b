"""The `GameSpec` of dots and boxes."""

from dataclasses import replace

import torch

from smallwits.games import default
from smallwits.games.dots_and_boxes.diagram import DotsDiagram
from smallwits.games.dots_and_boxes.rules import DotsAndBoxes
from smallwits.outside.function import Position
from smallwits.outside.openspiel import OpenSpielAdapter
from smallwits.solvers.graph import state_graph


def _openspiel_name(game: DotsAndBoxes) -> str:
    # This raises for a board too large to enumerate, which `_line_to` could not handle.
    state_graph(game)
    return f"dots_and_boxes(num_rows={game.rows},num_cols={game.columns})"


def _line_to(game: DotsAndBoxes, position: Position) -> list[int]:
    """A sequence of moves from the empty board to the position.

    The order of the lines decides the score and the player to move, so the moves are looked up in
    the
    state graph.
    """
    graph = state_graph(game)
    return graph.line_to(int(graph.nodes(torch.from_numpy(position.state[None]))))


SPEC = replace(
    default.LADDER,
    game_class=DotsAndBoxes,
    boards={f"Dots and boxes {n}x{n}": {"rows": n, "columns": n} for n in (2, 3)},
    diagram=DotsDiagram,
    interfaces=default.INTERFACES | {"openspiel": OpenSpielAdapter(_openspiel_name, _line_to)},
)

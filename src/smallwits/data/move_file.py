"""The file of labelled positions: per line, the cells and then a 0 or 1 for each move.

The player to move is always written as O, -1, so a board on which O seems to have opened is a
position with X to move and the colours swapped.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from smallwits.core.errors import UserError
from smallwits.core.game import Game, State
from smallwits.data.text_rows import NUMBER, data_lines
from smallwits.solvers.graph import state_graph


class Labelled(NamedTuple):
    states: State
    labels: Tensor
    """[rows, moves], True for a good move."""


def write_moves(path: Path, game: Game, rows: Labelled) -> None:
    table = torch.cat([_written_cells(game, rows.states), rows.labels.long()], dim=1)
    with path.open("x", encoding="utf-8") as file:
        np.savetxt(file, table.numpy(), fmt="%d")


def read_moves(path: Path, game: Game) -> Labelled:
    graph = state_graph(game)
    boards = _written_cells(game, graph.states).tolist()
    node_of = {tuple(board): node for node, board in enumerate(boards)}
    cells, legal = len(boards[0]), graph.legal.tolist()

    def checked(fields: list[str]) -> tuple[int, list[bool]]:
        if len(fields) != cells + game.num_moves:
            raise ValueError(
                f"expected {cells + game.num_moves} values"
                f" ({cells} cells, {game.num_moves} labels), found {len(fields)}"
            )
        board = tuple(_number(field, "a cell", (1, -1, 0)) for field in fields[:cells])
        labels = [_number(field, "a label", (0, 1)) == 1 for field in fields[cells:]]
        node = node_of.get(board)
        if node is None:
            raise ValueError("the board is impossible with O (-1) to move; correct or remove it")
        if not any(legal[node]):
            raise ValueError("the game on that board is over; remove the row")
        for move, (label, allowed) in enumerate(zip(labels, legal[node], strict=True)):
            if label and not allowed:
                raise ValueError(f"square {move} is taken, so its label must be 0")
        if not any(labels):
            raise ValueError("no move is labelled 1; mark at least one")
        return node, labels

    rows, width = [], cells + game.num_moves
    for number, fields in data_lines(path, width, f"{width} numbers"):
        try:
            rows.append(checked(fields))
        except ValueError as error:
            raise UserError(f"{path}, line {number}: {error}") from None
    nodes, labels = zip(*rows, strict=True)
    return Labelled(graph.states[list(nodes)], torch.from_numpy(np.array(labels)))


def _written_cells(game: Game, states: State) -> Tensor:
    return (game.cells(states) * -game.player(states)[:, None]).long()


def _number(field: str, what: str, allowed: tuple[int, ...]) -> int:
    if not NUMBER.fullmatch(field) or float(field) not in allowed:
        raise ValueError(
            f"{what} must be one of {', '.join(map(str, allowed))}, not {field[:20]!r}"
        )
    return int(float(field))

"""The file of solved positions: per line, a position and then the score of each move.

A score is for the player to move, and only its sign is used. An illegal move has a dot.
"""

from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor

from smallwits.core.errors import UserError
from smallwits.core.game import Game, State
from smallwits.data.text_rows import NUMBER, data_lines

MAX_POSITIONS = 100_000
ILLEGAL = "."


class Solved(NamedTuple):
    states: State
    values: Tensor
    """[positions, moves]: +1 win, 0 draw, -1 loss, -inf where illegal."""


def read_positions(path: Path, game: Game) -> Solved:
    layout = f"a position and the scores of its {game.num_moves} moves"
    found = data_lines(path, 1 + game.num_moves, layout, partial(_is_position, game=game))
    lines, rows = list(islice(found, MAX_POSITIONS + 1)), []
    if len(lines) > MAX_POSITIONS:
        raise UserError(f"{path} is over the limit of {MAX_POSITIONS:,} positions; use fewer")
    for number, fields in lines:
        try:
            rows.append(_row(fields, game, layout))
        except ValueError as error:
            raise UserError(f"{path}, line {number}: {error}") from None
    states, values = zip(*rows, strict=True)
    return Solved(torch.cat(states), torch.tensor(values))


def _row(fields: list[str], game: Game, layout: str) -> tuple[State, list[float]]:
    position, *scores = fields
    if len(scores) != game.num_moves:
        found = "only the position's own score" if len(scores) == 1 else f"{len(scores)} scores"
        raise ValueError(f"found {found}; give {layout}, with {ILLEGAL!r} for an illegal one")
    state = game.parse_unfinished(position)
    legal = game.legal_moves(state)[0].tolist()
    for label, (score, allowed) in enumerate(zip(scores, legal, strict=True), game.first_label):
        if allowed and not NUMBER.fullmatch(score):
            raise ValueError(f"move {label} is legal, so it needs a number, not {score[:20]!r}")
        if not allowed and score != ILLEGAL:
            raise ValueError(
                f"move {label} is illegal, so it needs {ILLEGAL!r}, not {score[:20]!r}"
            )
    return state, [-torch.inf if score == ILLEGAL else _sign(float(score)) for score in scores]


def _sign(score: float) -> float:
    return float((score > 0) - (score < 0))


def _is_position(text: str, game: Game) -> bool:
    try:
        game.parse(text)
    except ValueError:
        return False
    return True

"""Draws and solves the Connect Four positions that the audit uses by default."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
import torch

from smallwits.core.game import State
from smallwits.games.connect4.rules import ConnectFour
from smallwits.games.connect4.solver import UNLIMITED, ConnectFourSolver

STONES = (range(8, 15), range(15, 29), range(29, 35))
"""In each stage. With fewer than eight, a position can take minutes to solve."""
GLANCE = 10
"""A move that the solver settles within so many positions is obvious."""


def solved_lines(per_stage: int = 300, stages: tuple[range, ...] = STONES) -> Iterator[str]:
    """Lines of a position file: 1 for a move that wins, 0 for a draw and -1 for a loss."""
    solver = ConnectFourSolver(use_book=False)  # With the book, every early move is obvious.
    for stones in stages:
        yield from islice(_testing_positions(solver, stones), per_stage)


def _testing_positions(solver: ConnectFourSolver, stones: range) -> Iterator[str]:
    """Those where the moves that are not obvious include a best one and a mistake."""
    game, random, seen = ConnectFour(), np.random.default_rng(stones.start), set()
    while True:
        text, state = _random_position(game, random.choice(stones), random)
        key = tuple(game.canonical(state)[0][0].tolist())
        if key in seen or len(text) not in stones:
            continue
        seen.add(key)
        glance = _move_values(solver, game, state, GLANCE)
        if (glance == 1).any() or glance.isnan().sum() < 2:
            continue
        values = _move_values(solver, game, state, UNLIMITED)
        best = values == values.max()
        if best[glance.isnan()].any() and not best[glance.isnan()].all():
            yield " ".join([text, *(f"{v:.0f}" if v > -torch.inf else "." for v in values)])


def _move_values(
    solver: ConnectFourSolver, game: ConnectFour, state: State, node_budget: int
) -> torch.Tensor:
    """[moves] for the mover: +1 win, 0 draw, -1 loss, -inf if illegal, NaN if not settled."""
    values = torch.full((game.num_moves,), -torch.inf)
    for move in game.legal_moves(state)[0].nonzero():
        reply = solver.score(game.step(state, move), 1, node_budget)
        values[move] = torch.nan if reply is None else -reply
    return values


def _random_position(
    game: ConnectFour, stones: int, random: np.random.Generator
) -> tuple[str, State]:
    """By random moves that leave the opponent no win on the spot. Without one, it stops short."""
    text, state = "", game.initial(1, "cpu")
    for _ in range(stones):
        after = game.successors(state)[0]
        careless = game.finished(game.successors(after).flatten(0, 1)).view(len(after), -1).any(1)
        moves = (game.legal_moves(state)[0] & ~careless).nonzero()[:, 0].tolist()
        if not moves:
            break
        move = random.choice(moves)
        text, state = f"{text}{game.first_label + move}", after[move, None]
    return text, state

"""Generates and solves the shipped Connect Four positions, on which the audit counts mistakes."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
import torch

from smallwits.core.game import State
from smallwits.games.connect4.rules import ConnectFour
from smallwits.games.connect4.solver import UNLIMITED, ConnectFourSolver

STONES = (range(8, 15), range(15, 29), range(29, 35))
"""The number of stones in the early, middle and late positions.

With fewer than eight, a position can take minutes to solve.
"""
OBVIOUS_NODES = 10
"""A move is called obvious if the solver finds its value by searching at most this many nodes."""


def solved_lines(per_stage: int = 300, stages: tuple[range, ...] = STONES) -> Iterator[str]:
    """Yields the lines of the position file: the moves so far, and then each column's value.

    A value is 1 for a win, 0 for a draw, -1 for a loss, and "." for a full column.
    """
    # No opening book: with one, every early move would be solved within OBVIOUS_NODES.
    solver = ConnectFourSolver(use_book=False)
    for stones in stages:
        yield from islice(_testing_positions(solver, stones), per_stage)


def _testing_positions(solver: ConnectFourSolver, stones: range) -> Iterator[str]:
    """Yields positions that test an agent: of their non-obvious moves, at least one is optimal and
    at least one is a mistake.
    """
    game, random, seen = ConnectFour(), np.random.default_rng(stones.start), set()
    while True:
        text, state = _random_position(game, random.choice(stones), random)
        key = tuple(game.canonical(state)[0][0].tolist())
        if key in seen or len(text) not in stones:
            continue
        seen.add(key)
        quick = _move_values(solver, game, state, OBVIOUS_NODES)
        if (quick == 1).any() or quick.isnan().sum() < 2:
            continue
        values = _move_values(solver, game, state, UNLIMITED)
        best = values == values.max()
        if best[quick.isnan()].any() and not best[quick.isnan()].all():
            yield " ".join([text, *(f"{v:.0f}" if v > -torch.inf else "." for v in values)])


def _move_values(
    solver: ConnectFourSolver, game: ConnectFour, state: State, node_budget: int
) -> torch.Tensor:
    """[moves]: the value of each move for the player making it.

    That is +1, 0 or -1; -inf if the move is illegal; or NaN if `node_budget` was not enough.
    """
    values = torch.full((game.num_moves,), -torch.inf)
    for move in game.legal_moves(state)[0].nonzero():
        reply = solver.score(game.step(state, move), 1, node_budget)
        values[move] = torch.nan if reply is None else -reply
    return values


def _random_position(
    game: ConnectFour, stones: int, random: np.random.Generator
) -> tuple[str, State]:
    """Plays random moves that do not let the opponent win at once, and returns them as text with
    the position. It stops early if there is no such move.
    """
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

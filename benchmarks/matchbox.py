"""Times the matchbox learner against the same rules in plain Python, and against OpenSpiel's
Q-learner in a race to become unbeatable.
"""

import random
import statistics
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import torch
from open_spiel.python import rl_environment, rl_tools
from open_spiel.python.algorithms.tabular_qlearner import QLearner

import smallwits
from benchmarks.measure import Comparison, advance, rate, seconds
from benchmarks.value_net import LINES
from smallwits.core.agent import argmax_mask, normalize
from smallwits.core.game import State
from smallwits.games.tictactoe.rules import TicTacToe
from smallwits.training.job import learner_for

SEEDS = range(3)
EXPLORATION_STEPS = 200_000


class QLearners(smallwits.Agent):
    """OpenSpiel's Q-learner for each seat, wrapped as an agent so that it can be audited."""

    game = TicTacToe()

    def __init__(self, seed: int) -> None:
        np.random.seed(seed)
        self.environment = rl_environment.Environment("tic_tac_toe")
        schedule = partial(rl_tools.LinearSchedule, 0.8, 0.05, EXPLORATION_STEPS)
        self.seats = [
            QLearner(seat, 9, step_size=0.3, epsilon_schedule=schedule()) for seat in (0, 1)
        ]

    def train(self, games: int) -> None:
        for _ in range(games):
            step = self.environment.reset()
            while not step.last():
                action = self.seats[step.observations["current_player"]].step(step).action
                step = self.environment.step([action])
            for seat in self.seats:
                seat.step(step)

    def policy(self, state: State) -> torch.Tensor:
        # OpenSpiel's observation is three planes: empty, O, X.
        planes = torch.cat([state == 0, state == -1, state == 1], dim=1).double().tolist()
        seats = (self.game.player(state) < 0).tolist()
        tables = (
            self.seats[seat]._q_values.get(str(p), {})
            for seat, p in zip(seats, planes, strict=True)
        )
        values = torch.tensor([[table.get(move, 0.0) for move in range(9)] for table in tables])
        return normalize(argmax_mask(values, self.game.legal_moves(state)))


def plain_matchboxes(boxes: dict[tuple[int, ...], list[int]], games: int) -> None:
    """The published rules: 10 beads a square, +3 for a win and -1 for a loss."""
    for _ in range(games):
        board, mark, drawn, result = [0] * 9, 1, [], 0
        while not result and 0 in board:
            if not any(box := boxes.get(tuple(board), [])):
                box = boxes[tuple(board)] = [0 if cell else 10 for cell in board]
            (square,) = random.choices(range(9), box)
            board[square] = mark
            drawn.append((box, square, mark))
            if any(board[a] == board[b] == board[c] == mark for a, b, c in LINES):
                result = mark
            mark = -mark
        for box, square, mover in drawn:
            box[square] += (0, 3, -1)[mover * result]


def until_unbeatable(train: Callable[[int], None], agent: smallwits.Agent, every: int) -> float:
    """The seconds of training until the agent's best moves are unbeatable, not counting audits."""
    spent = 0.0
    while not smallwits.audit(agent, best_move=True).unbeatable:
        spent += seconds(partial(train, every))
    return spent


def comparisons() -> Iterator[Comparison]:
    peer = "OpenSpiel's Q-learner"
    ours = rate(partial(advance, learner_for("model=matchbox")), 1_000_000)
    plain = rate(partial(plain_matchboxes, {}), 50_000)
    yield Comparison("Published matchboxes", ours, "plain Python loop", plain, "games/s")

    boxes = [learner_for("experiment=matchbox_best", f"seed={seed}") for seed in SEEDS]
    ours = statistics.median(
        until_unbeatable(partial(advance, b), b.agent(), 50_000) for b in boxes
    )
    theirs = statistics.median(until_unbeatable(q.train, q, 2000) for q in map(QLearners, SEEDS))
    yield Comparison("`matchbox_best` until its best moves are unbeatable", ours, peer, theirs, "s")

"""The tree search on Connect Four with a constant for a network, beside OpenSpiel's C++ MCTS."""

from collections.abc import Iterator

import pyspiel
import torch

from benchmarks.measure import Comparison, rate
from smallwits.core.game import State
from smallwits.games.connect4.rules import ConnectFour
from smallwits.search import search

TREES, SIMULATIONS = 500, 600


def constant(state: State) -> tuple[torch.Tensor, torch.Tensor]:
    return torch.zeros(len(state), ConnectFour.num_moves), torch.zeros(len(state))


def ours(trees: int) -> None:
    game = ConnectFour()
    found = search(game, constant, game.initial(trees, "cpu"), SIMULATIONS)
    assert found.visits.sum() == trees * SIMULATIONS  # No tree was solved early.


def theirs(trees: int) -> None:
    game, rollout = pyspiel.load_game("connect_four"), pyspiel.RandomRolloutEvaluator(1, 0)
    bot = pyspiel.MCTSBot(game, rollout, 2.0, SIMULATIONS, 1000, True, 0, False)
    for _ in range(trees):
        bot.step(game.new_initial_state())


def comparisons() -> Iterator[Comparison]:
    yield Comparison(
        f"Connect Four search, {TREES} trees at once",
        SIMULATIONS * rate(ours, TREES),
        "OpenSpiel's MCTS",
        SIMULATIONS * rate(theirs, TREES // 5),
        "simulations/s",
    )

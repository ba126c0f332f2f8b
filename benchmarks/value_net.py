"""Times the value network: as published against a plain loop, and by default against autograd."""

import random
from collections.abc import Iterator
from functools import partial

import torch
from torch import nn

from benchmarks.measure import Comparison, advance, rates_in_turn
from smallwits.training.job import learner_for

LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]


class PlainLoop:
    """The published recipe in plain PyTorch.

    It shares no code with smallwits, so the tests also use it as an independent reference.
    """

    def __init__(self) -> None:
        widths = [(18, 18), (18, 9), (9, 9), (9, 1)]
        self.network = nn.Sequential(*(m for w in widths for m in (nn.Linear(*w), nn.Tanh())))
        for layer in self.network[::2]:
            nn.init.xavier_uniform_(layer.weight)
            nn.init.zeros_(layer.bias)
        # The fused optimizer is PyTorch's fastest, which keeps the comparison fair.
        self.optimizer = torch.optim.Adam(self.network.parameters(), 1e-4, amsgrad=True, fused=True)

    def values(self, boards: list[list[int]]) -> torch.Tensor:
        rows = [[float(cell == mark) for cell in board for mark in (1, -1)] for board in boards]
        return self.network(torch.tensor(rows))[:, 0]

    def train(self, games: int, exploration: float = 0.5, at_once: int = 1) -> None:
        """Plays `at_once` games on fixed weights, and then learns from each board in turn."""
        for start in range(0, games, at_once):
            best_known: dict[tuple[int, ...], list[int]] = {}
            played = [
                self.play(exploration, best_known) for _ in range(min(at_once, games - start))
            ]
            for history, result in played:
                for board in history:
                    self.optimizer.zero_grad()
                    ((self.values([board]) - result) ** 2 / 2).sum().backward()
                    self.optimizer.step()

    @torch.no_grad()
    def play(
        self, exploration: float, best_known: dict[tuple[int, ...], list[int]]
    ) -> tuple[list[list[int]], int]:
        board, mark, history, result = [0] * 9, 1, [], 0
        while not result and 0 in board:
            options = [[*board[:i], mark, *board[i + 1 :]] for i in range(9) if not board[i]]
            if random.random() < exploration:
                board = random.choice(options)
            else:
                if (key := tuple(board)) not in best_known:
                    best_known[key] = options[int((mark * self.values(options)).argmax())]
                board = best_known[key]
            history.append(board)
            if any(board[a] == board[b] == board[c] == mark for a, b, c in LINES):
                result = mark
            mark = -mark
        return history, result


def comparisons() -> Iterator[Comparison]:
    for at_once, games in ((1, 50_000), (500, 100_000)):
        learner = learner_for("experiment=published_value_net", f"learner.parallel_games={at_once}")
        plain_loop = partial(PlainLoop().train, at_once=at_once)
        ours, plain = rates_in_turn((partial(advance, learner), games), (plain_loop, 500))
        what = f"Published value recipe, {at_once} at once"
        yield Comparison(what, ours, "plain PyTorch loop", plain, "games/s")

    fast, slow = learner_for(), learner_for("compiled=false")
    ours, theirs = rates_in_turn((partial(advance, fast), 10_000), (partial(advance, slow), 10_000))
    yield Comparison("Default value recipe", ours, "`compiled=false`", theirs, "games/s")

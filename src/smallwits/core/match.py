"""The result of a match in any game."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable
from math import sqrt

from smallwits.core.metrics import Metrics


class Match(ABC):
    """A match's results from the agent's point of view. It prints as a table."""

    @property
    @abstractmethod
    def rounds(self) -> Counter[tuple[int, ...]]:
        """Counts rounds by the agent's points per game: {(1, -1): 3} is 3 win-loss rounds.

        A round is a group of games that share an opening or their deals, with the seats swapped.
        """

    @property
    def games(self) -> int:
        return sum(len(points) * count for points, count in self.rounds.items())

    @property
    def net(self) -> float:
        """Mean points per game."""
        return self.mean_and_stderr(float)[0]

    @property
    def stderr(self) -> float:
        return self.mean_and_stderr(float)[1]

    @property
    def conf(self) -> float:
        """A lower confidence bound: the mean points per game, less two standard errors."""
        return self.net - 2 * self.stderr

    @property
    def win_rate(self) -> float:
        return self.mean_and_stderr(lambda points: points > 0)[0]

    def metrics(self) -> Metrics:
        return {
            "match/games": self.games,
            "match/net": self.net,
            "match/stderr": self.stderr,
            "match/conf": self.conf,
            "match/win_rate": self.win_rate,
        }

    def mean_and_stderr(self, value: Callable[[int], float]) -> tuple[float, float]:
        """The mean of `value(points)` over the games, and its standard error.

        The error is taken over rounds, since the games within a round are correlated.
        """
        rounds, games = self.rounds, self.games
        totals = {points: sum(map(value, points)) for points in rounds}
        mean = sum(totals[points] * count for points, count in rounds.items()) / games
        squares = sum((totals[p] - mean * len(p)) ** 2 * count for p, count in rounds.items())
        return mean, sqrt(squares * rounds.total() / (rounds.total() - 1)) / games

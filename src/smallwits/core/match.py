"""The result of a match in any game."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable
from math import sqrt

from smallwits.core.metrics import Metrics


class Match(ABC):
    """From the agent's side. It prints as a table."""

    @property
    @abstractmethod
    def rounds(self) -> Counter[tuple[int, ...]]:
        """How often each round occurred: the points of games that share an opening or deals."""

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
        """A lower bound: NET less two standard errors."""
        return self.net - 2 * self.stderr

    @property
    def win_rate(self) -> float:
        return self.mean_and_stderr(lambda points: points > 0)[0]

    def metrics(self) -> Metrics:
        names = "games", "net", "stderr", "conf", "win_rate"
        return {f"match/{name}": getattr(self, name) for name in names}

    def mean_and_stderr(self, value: Callable[[int], float]) -> tuple[float, float]:
        """Of `value(points)` per game. A round's games are not independent, but rounds are."""
        rounds, games = self.rounds, self.games
        totals = {points: sum(map(value, points)) for points in rounds}
        mean = sum(totals[points] * count for points, count in rounds.items()) / games
        squares = sum((totals[p] - mean * len(p)) ** 2 * count for p, count in rounds.items())
        return mean, sqrt(squares * rounds.total() / (rounds.total() - 1)) / games

"""Counting who won the games that a learner played in training."""

from typing import Any, NamedTuple

from torch import Tensor

from smallwits.core.agent import Agent
from smallwits.core.learner import Learner
from smallwits.core.metrics import Metrics, Report


class Tally(NamedTuple):
    x_wins: int = 0
    o_wins: int = 0
    ties: int = 0

    @classmethod
    def of(cls, outcomes: Tensor) -> "Tally":
        """Count `outcomes`, [games]: above 0 where X won, below where O won, and 0 for a tie."""
        o_wins, ties, x_wins = (outcomes.sign().long() + 1).bincount(minlength=3).tolist()
        return cls(x_wins, o_wins, ties)

    def plus(self, other: "Tally") -> "Tally":
        return Tally(*(a + b for a, b in zip(self, other, strict=True)))

    def rates(self) -> Metrics:
        tags = ("selfplay/x_win_rate", "selfplay/o_win_rate", "selfplay/tie_rate")
        return {tag: count / sum(self) for tag, count in zip(tags, self, strict=True)}

    def report(self) -> Report:
        return Report(
            {f"selfplay/{name}": count for name, count in self._asdict().items()},
            f"In training X won {self.x_wins:,} games, O won {self.o_wins:,}"
            f" and {self.ties:,} were tied.",
        )


class PlayingLearner(Learner[Agent]):
    """A learner that trains by playing games, and keeps a tally of their results."""

    tally = Tally()

    def count_outcomes(self, outcomes: Tensor) -> Metrics:
        """Add finished games to the tally, and return the win and tie rates of those games."""
        latest = Tally.of(outcomes)
        self.tally = self.tally.plus(latest)
        return latest.rates()

    def report(self) -> Report:
        return self.tally.report()

    def state_dict(self) -> dict[str, Any]:
        return {"tally": self.tally._asdict()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.tally = Tally(**state["tally"])
        self.progress = sum(self.tally)

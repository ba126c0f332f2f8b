"""Who won the games that a learner played."""

from typing import NamedTuple

from torch import Tensor

from smallwits.core.metrics import Metrics, Report


class Tally(NamedTuple):
    x_wins: int = 0
    o_wins: int = 0
    ties: int = 0

    @classmethod
    def of(cls, outcomes: Tensor) -> "Tally":
        o_wins, ties, x_wins = (outcomes.long() + 1).bincount(minlength=3).tolist()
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

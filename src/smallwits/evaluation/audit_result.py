"""What an audit found. A figure that could not be established is NaN, and has no tag."""

from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from math import nan
from typing import NamedTuple, Protocol, Self

import torch
from torch import Tensor

from smallwits.core.game import SEATS, Game, State
from smallwits.core.metrics import Metrics
from smallwits.core.solver import WIN
from smallwits.evaluation.boards import PlayedGame
from smallwits.solvers.best_response import BestResponse
from smallwits.solvers.game_tree import Line

LARGEST_METRIC = 10**38
"""TensorBoard keeps 32-bit floats."""


class Probabilities(NamedTuple):
    win: float
    draw: float
    loss: float


class Odds(IntEnum):
    """What a game needs of the agent, from the likeliest kind to the least."""

    CERTAIN = 0
    """Only moves that it always makes."""
    BEST = 1
    """Only moves that are among its best."""
    POSSIBLE = 2


class Shortfall(NamedTuple):
    """A game in which the agent gets less than its seat's value."""

    sign: int
    line: Line
    odds: Odds


class Record(Protocol):
    """The moves that the agent was seen to make."""

    def shortest(self, sign: int, target: int, odds: Odds) -> Line | None:
        """The shortest game of that kind in which it gets less than `target`."""

    def mistaken(self) -> State: ...


@dataclass(frozen=True)
class SeatAudit:
    sign: int
    value: int
    """What perfect play gets in this seat: +1, 0 or -1."""
    record: Record = field(repr=False, compare=False)
    worst: float = nan
    """The least that it gets, as it really plays."""
    worst_of_best: float = nan
    """The least that its best moves get."""
    losing_lines: float = nan
    """Move sequences by which some opponent beats the agent's best moves."""
    versus_random: Probabilities = Probabilities(nan, nan, nan)  # noqa: RUF009  # It is immutable.
    exploitability: float = nan
    """The probability that it loses to the opponent who is best at beating it."""
    regret: float = nan
    """The seat's value, less its expected result against a best response."""

    @classmethod
    def of(cls, response: BestResponse, sign: int, game_value: int, record: Record) -> Self:
        seat, value = [*SEATS.values()].index(sign), sign * game_value
        *chances, lines, exploited, expected = response.figures[0, seat].tolist()
        worst, worst_of_best = response.worst[0, seat].tolist()
        return cls(
            sign=sign,
            value=value,
            record=record,
            worst=worst,
            worst_of_best=worst_of_best,
            losing_lines=int(min(lines, LARGEST_METRIC)),
            versus_random=Probabilities(*chances),
            exploitability=exploited,
            regret=max(0.0, value - expected),
        )

    @property
    def optimal(self) -> bool:
        return self.worst == self.value

    @cached_property
    def shortest_loss(self) -> Line | None:
        """The shortest of the losing lines."""
        return self.record.shortest(self.sign, 0, Odds.BEST) if self.losing_lines > 0 else None

    @cached_property
    def shortfall(self) -> Shortfall | None:
        """The shortest of the likeliest kind."""
        for odds in () if self.optimal else Odds:
            if line := self.record.shortest(self.sign, self.value, odds):
                return Shortfall(self.sign, line, odds)
        return None


@dataclass(frozen=True, eq=False)
class Audit:
    """Its verdicts are about every move that the agent may make. Its counts judge the best ones."""

    game: Game = field(repr=False)
    positions: int
    asked: int
    """Of those: all, or the ones that its own play reaches. Mistakes are counted in these."""
    game_value: int
    """For X."""
    mistakes: int
    """Unfinished positions where one of its best moves lowers the win/draw/loss value."""
    missed_wins: int
    """Positions with a win on the spot that it does not take."""
    seats: dict[str, SeatAudit]
    optimal_when_held: bool = False
    """For one that is not optimal: whether it would be, if it were held to its best moves."""
    real_games: int = 0
    """How many different ones an agent from outside played."""
    goes_by_position: bool = True
    varies: bool = False
    doubt: str | None = None
    """Why there is no exact figure, if there is none."""

    @property
    def is_exact(self) -> bool:
        return self.doubt is None

    @property
    def whole(self) -> bool:
        return self.is_exact and self.asked == self.positions

    @property
    def unbeatable(self) -> bool:
        return all(seat.worst >= 0 for seat in self.seats.values())

    @property
    def optimal(self) -> bool:
        return all(seat.optimal for seat in self.seats.values())

    @property
    def nash_conv(self) -> float:
        return sum(seat.regret for seat in self.seats.values())

    @property
    def shortfall(self) -> Shortfall | None:
        """The shortest in either seat, of the likeliest kind."""
        found = (seat.shortfall for seat in self.seats.values() if seat.shortfall)
        return min(found, key=lambda it: (it.odds, len(it.line)), default=None)

    @property
    def losing_game(self) -> PlayedGame | None:
        if not (short := self.shortfall):
            return None
        return PlayedGame(self.game, short.line, short.sign, short.odds is Odds.CERTAIN)

    @cached_property
    def mistaken(self) -> State:
        """Those positions, the earliest first."""
        return self.seats["X"].record.mistaken()

    def __str__(self) -> str:
        good, bad = ("optimal", "not optimal") if self.game_value else ("unbeatable", "beatable")
        verdict = good if self.optimal else bad if self.is_exact or self.shortfall else "no verdict"
        if self.optimal_when_held:
            verdict += ", though its best moves alone never fall short"
        where = "" if self.whole else " that its own play reaches"
        if not self.is_exact:
            why = "its answers vary" if self.varies else "its games are too many"
            where = f" of {self.real_games:,} sample games, as {why}"
        return f"{self.mistakes:,} mistakes in {self.asked:,} positions{where}; {verdict}"

    def _repr_html_(self) -> str:
        return f"<p>{self}</p>{game._repr_svg_() if (game := self.losing_game) else ''}"

    def metrics(self) -> Metrics:
        metrics: Metrics = {"audit/positions": self.positions, "audit/game_value": self.game_value}
        where = "audit" if self.whole else "reached" if self.is_exact else "sampled"
        metrics[f"{where}/positions"] = self.asked
        metrics[f"{where}/mistakes"] = self.mistakes
        metrics[f"{where}/missed_wins"] = self.missed_wins
        metrics["audit/optimal"] = int(self.optimal)
        if self.varies:
            metrics["audit/varies"] = 1
        if not self.is_exact:
            return metrics | {"sampled/games": self.real_games}
        metrics["audit/nash_conv"] = self.nash_conv
        for name, seat in self.seats.items():
            metrics[f"audit/losing_lines_{name.lower()}"] = min(seat.losing_lines, LARGEST_METRIC)
            metrics[f"audit/exploitability_{name.lower()}"] = seat.exploitability
            metrics[f"audit/regret_{name.lower()}"] = seat.regret
            for result, probability in seat.versus_random._asdict().items():
                metrics[f"versus_random/{result}_{name.lower()}"] = probability
        return metrics


def errors(scores: Tensor, best: Tensor) -> tuple[Tensor, Tensor]:
    """[positions] twice: whether a best move is a mistake, and whether it misses a win at once."""
    offered, taken = scores.amax(1), scores.where(best, torch.inf).amin(1)
    return taken.sign() < offered.sign(), (offered == WIN - 1) & (taken < offered)

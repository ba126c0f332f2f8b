"""The result of an audit. A figure that could not be established is NaN, and is not logged."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from math import nan
from typing import NamedTuple, Protocol, Self

import torch
from torch import Tensor

from smallwits.core.game import SEATS, Game, State
from smallwits.core.metrics import Metrics
from smallwits.evaluation.boards import PlayedGame
from smallwits.evaluation.diagnosis import Diagnosis
from smallwits.evaluation.mistakes import Mistakes
from smallwits.solvers.best_response import BestResponse
from smallwits.solvers.game_tree import Line

LARGEST_METRIC = 10**38
"""Counts are capped here, because TensorBoard stores 32-bit floats."""


class Probabilities(NamedTuple):
    win: float
    draw: float
    loss: float


class Odds(IntEnum):
    """How likely the agent is to repeat its moves of a given game, from most to least likely."""

    CERTAIN = 0
    """The game needs only moves that the agent always makes."""
    BEST = 1
    """The game needs only moves that are among the agent's best."""
    POSSIBLE = 2
    """The game needs only moves that have some probability."""


class Shortfall(NamedTuple):
    """A game in which the agent gets a worse result than perfect play would in its seat."""

    sign: int
    line: Line
    odds: Odds


class Record(Protocol):
    """The agent's moves during an audit, stored so that losing games can be looked up later."""

    def shortest(self, sign: int, target: int, odds: Odds) -> Line | None:
        """The shortest game that seat `sign` ends below `target`, with `odds` or likelier."""

    def mistakes(self) -> Iterator[Mistakes]:
        """The agent's mistakes, in batches, the earliest first."""


@dataclass(frozen=True)
class SeatAudit:
    """The audit's figures for one seat."""

    sign: int
    value: int
    """What perfect play gets in this seat: +1, 0 or -1."""
    record: Record = field(repr=False, compare=False)
    worst: float = nan
    """The agent's worst result against any opponent, over every move that it may make."""
    worst_of_best: float = nan
    """The agent's worst result if it makes only its best moves."""
    losing_lines: float = nan
    """Move sequences by which some opponent beats the agent's best moves."""
    versus_random: Probabilities = Probabilities(nan, nan, nan)  # noqa: RUF009  # It is immutable.
    exploitability: float = nan
    """The probability that the agent loses to the opponent who is best at beating it."""
    regret: float = nan
    """The seat's perfect-play result, less the agent's mean result against a best response."""

    @classmethod
    def of(cls, response: BestResponse, sign: int, game_value: int, record: Record) -> Self:
        """Reads one seat's figures from a finished best-response pass."""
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
        """The moves of the shortest game in which some opponent beats the agent's best moves."""
        return self.record.shortest(self.sign, 0, Odds.BEST) if self.losing_lines > 0 else None

    @cached_property
    def shortfall(self) -> Shortfall | None:
        """A game that shows that the agent is not optimal in this seat."""
        return None if self.optimal else find_shortfall(self.record, self.sign, self.value)


@dataclass(frozen=True, eq=False)
class Audit:
    """The result of `audit`.

    The verdicts cover every move that the agent may make. The counts of mistakes, missed wins and
    losing lines judge only its best moves.
    """

    game: Game = field(repr=False)
    positions: int
    """The number of unfinished positions in the game."""
    asked: int
    """How many of them the agent was asked about. Mistakes are counted only in these."""
    game_value: int
    """The result for X under perfect play: +1, 0 or -1."""
    mistakes: int
    """Positions where one of the agent's best moves lowers the win/draw/loss value."""
    missed_wins: int
    """Positions with an immediate win that the agent does not take."""
    seats: dict[str, SeatAudit]
    optimal_when_held: bool = False
    """True if the agent is not optimal, but would be if it made only its best moves."""
    real_games: int = 0
    """How many distinct whole games were played to test a user's agent."""
    has_unplayed_games: bool = False
    goes_by_position: bool = True
    """Whether the agent's answers depend only on the position."""
    varies: bool = False
    """Whether the agent may answer differently when the same game is played again."""
    doubt: str | None = None
    """If the figures are not exact, the reason, in words for the user."""
    policy: Tensor | None = field(default=None, repr=False)
    """[nodes, moves]: the agent's answers, if it was asked about all of a small game's table."""

    @property
    def is_exact(self) -> bool:
        return self.doubt is None

    @property
    def whole(self) -> bool:
        """Whether the figures are exact and the agent was asked about every position."""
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
        """A game, in either seat, in which the agent does worse than perfect play would."""
        return most_reliable(seat.shortfall for seat in self.seats.values())

    @property
    def losing_game(self) -> PlayedGame | None:
        if not (short := self.shortfall):
            return None
        return PlayedGame(self.game, short.line, short.sign, short.odds is Odds.CERTAIN)

    @cached_property
    def mistaken(self) -> State:
        """The positions in which the agent makes a mistake, the earliest first."""
        return torch.cat([batch.states for batch in self.mistake_batches()])

    @cached_property
    def diagnosis(self) -> Diagnosis:
        scope = f"a sample of {self.asked:,} positions" if self.varies else "its own games"
        batches = self.mistake_batches() if self.mistakes else ()
        return Diagnosis(self.game, batches, "" if self.asked == self.positions else scope)

    def mistake_batches(self) -> Iterator[Mistakes]:
        return self.seats["X"].record.mistakes()

    @property
    def verdict(self) -> str:
        good, bad = ("optimal", "not optimal") if self.game_value else ("unbeatable", "beatable")
        return good if self.optimal else bad if self.is_exact or self.shortfall else "no verdict"

    def __str__(self) -> str:
        verdict = self.verdict
        if self.optimal_when_held:
            verdict += ", though its best moves alone never fall short"
        where = "" if self.asked == self.positions else " that its own play reaches"
        if not (self.is_exact or self.goes_by_position):
            why = "its answers vary" if self.varies else "its games are too many"
            where = f" of {self.real_games:,} sample games, as {why}"
        noun = "mistake" if self.mistakes == 1 else "mistakes"
        return f"{self.mistakes:,} {noun} in {self.asked:,} positions{where}; {verdict}"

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


def find_shortfall(record: Record, sign: int, value: int) -> Shortfall | None:
    """A game that the agent ends below `value`: the shortest of those with the best `Odds`."""
    for odds in Odds:
        if line := record.shortest(sign, value, odds):
            return Shortfall(sign, line, odds)
    return None


def most_reliable(shortfalls: Iterable[Shortfall | None]) -> Shortfall | None:
    """The game that the agent is surest to repeat (see `Odds`), and of several, the shortest."""
    found = (shortfall for shortfall in shortfalls if shortfall)
    return min(found, key=lambda shortfall: (shortfall.odds, len(shortfall.line)), default=None)

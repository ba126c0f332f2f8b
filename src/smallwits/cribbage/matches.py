"""A match. Every sequence of deals is played twice, with the seats swapped."""

from dataclasses import dataclass
from functools import partial, reduce
from itertools import count

import numpy as np

from smallwits.cribbage.engine import Event
from smallwits.cribbage.policy import BatchPolicy, OneByOne, Policy
from smallwits.cribbage.simulate import (
    TABLES_AT_ONCE,
    Keys,
    Sides,
    in_chunks,
    keys_for,
    new_games,
    play_deal,
)
from smallwits.cribbage.totals import Totals, count_deal, count_pairs
from smallwits.errors import UserError

WORTH = np.arange(-3, 4)
SOURCES = {
    "pegging": [Event.CARD, Event.LAST_CARD],
    "heels": [Event.HEELS],
    "hand": [Event.HAND],
    "crib": [Event.CRIB],
}


@dataclass(frozen=True)
class Match:
    """From the agent's side."""

    totals: Totals

    @property
    def games(self) -> int:
        return 2 * int(self.totals.pairs.sum())

    @property
    def net(self) -> float:
        """Mean match points per game."""
        return self._mean_and_error(WORTH)[0]

    @property
    def stderr(self) -> float:
        return self._mean_and_error(WORTH)[1]

    @property
    def conf(self) -> float:
        """A lower bound: NET less two standard errors."""
        return self.net - 2 * self.stderr

    @property
    def win_rate(self) -> float:
        return self._mean_and_error(WORTH > 0)[0]

    def metrics(self) -> dict[str, float]:
        totals = self.totals
        first_dealer_wins = totals.pairs[WORTH > 0].sum() + totals.pairs[:, WORTH < 0].sum()
        figures = {
            "net": self.net,
            "stderr": self.stderr,
            "conf": self.conf,
            "win_rate": self.win_rate,
            "win_rate_stderr": self._mean_and_error(WORTH > 0)[1],
            "skunk_rate": self._mean_and_error(WORTH >= 2)[0],
            "skunked_rate": self._mean_and_error(WORTH <= -2)[0],
            "double_skunk_rate": self._mean_and_error(WORTH == 3)[0],
            "double_skunked_rate": self._mean_and_error(WORTH == -3)[0],
            "first_dealer_win_rate": float(first_dealer_wins / self.games),
            "deals_per_game": float(totals.deals[0] / self.games),
        }
        metrics = {"match/games": self.games} | {f"match/{k}": v for k, v in figures.items()}
        for side, who in enumerate(("agent", "opponent")):
            for dealer, seat in ((1, "dealer"), (0, "pone")):
                deals = totals.counted_deals[dealer ^ side]
                for source, kinds in SOURCES.items():
                    points = totals.points[side, dealer, kinds].sum()
                    metrics[f"points/{who}_{seat}_{source}"] = float(points / deals)
        return metrics

    def __str__(self) -> str:
        m = {tag.partition("/")[2]: value for tag, value in self.metrics().items()}
        lines = [
            f"  NET {self.net:+.4f}   standard error {self.stderr:.4f}   CONF {self.conf:+.4f}",
            f"  wins {self.win_rate:.2%} (standard error {m['win_rate_stderr']:.2%});"
            f" skunks in {m['skunk_rate']:.2%} and is skunked in {m['skunked_rate']:.2%}",
            f"  {'points per deal':<20}" + "".join(f"{source:>9}" for source in SOURCES),
        ]
        for who in ("agent", "opponent"):
            for seat in ("dealer", "pone"):
                figures = "".join(f"{m[f'{who}_{seat}_{source}']:>9.3f}" for source in SOURCES)
                lines.append(f"  {f'{who} as {seat}':<20}{figures}")
        return "\n".join(lines)

    def _mean_and_error(self, by_worth: np.ndarray) -> tuple[float, float]:
        """The games of a pair are not independent, so the error is taken over pairs."""
        values = (by_worth.astype(float)[:, None] + by_worth) / 2
        pairs = self.totals.pairs
        mean = (values * pairs).sum() / pairs.sum()
        variance = ((values - mean) ** 2 * pairs).sum() / (pairs.sum() - 1)
        return float(mean), float(np.sqrt(variance / pairs.sum()))


def match(agent: Policy, opponent: Policy, games: int, seed: int = 0) -> Match:
    """The result depends on the seed alone, not on the threads. An odd `games` is rounded up."""
    for side in (agent, opponent):
        if not isinstance(side, Policy):
            raise UserError(
                f"{side!s:.40} is no cribbage Policy; use load_agent, or subclass Policy"
            )
    if games < 3 or seed < 0:
        raise UserError("a match needs games=4 or more, for its error, and a seed of 0 or more")
    pairs, keys = (games + 1) // 2, keys_for(seed)
    if isinstance(agent, BatchPolicy) and isinstance(opponent, BatchPolicy):
        play = partial(_play, (agent, opponent), keys, TABLES_AT_ONCE)
        parts = in_chunks(play, pairs, TABLES_AT_ONCE // 2)
    else:  # A user's policy may remember things, so it sees one game at a time, on this thread.
        play = partial(_play, (OneByOne(agent), OneByOne(opponent)), keys, 1)
        parts = (play(pair, pair + 1) for pair in range(pairs))
    return Match(reduce(lambda a, b: Totals(*map(np.add, a, b)), parts))


def _play(sides: Sides, keys: Keys, at_once: int, start: int, stop: int) -> Totals:
    pairs, seats = np.arange(2 * start, 2 * stop) // 2, np.arange(2 * start, 2 * stop) % 2
    tables, totals = new_games(keys, pairs, seats), Totals.zero()
    for first in range(0, len(tables), at_once):
        some = tables[first : first + at_once], seats[first : first + at_once]
        for number in count(1):
            play_deal(*some, sides)
            if not count_deal(*some, number, totals):
                break
    count_pairs(tables, totals)
    return totals

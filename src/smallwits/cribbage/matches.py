"""A match. Every sequence of deals is played twice, with the seats swapped."""

from dataclasses import dataclass

import numpy as np

from smallwits.cribbage.engine import Event, match_points, new_table
from smallwits.cribbage.policy import CompiledPolicy, Policy
from smallwits.cribbage.session import Session
from smallwits.cribbage.simulate import Keys, Totals, count_deal, in_chunks, keys_for, play_pairs
from smallwits.errors import UserError

PAIRS_PER_CHUNK = 500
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
    if isinstance(agent, CompiledPolicy) and isinstance(opponent, CompiledPolicy):
        return Match(_compiled(agent, opponent, keys, pairs))
    return Match(_interpreted(agent, opponent, keys, pairs))


def _compiled(agent: CompiledPolicy, opponent: CompiledPolicy, keys: Keys, pairs: int) -> Totals:
    def play(start: int, stop: int) -> Totals:
        part = Totals.zero()
        play_pairs(new_table(), (agent.strategy, opponent.strategy), keys, (start, stop), part)
        return part

    totals = Totals.zero()
    for part in in_chunks(play, pairs, PAIRS_PER_CHUNK):
        totals = Totals(*map(np.add, totals, part))
    return totals


def _interpreted(agent: Policy, opponent: Policy, keys: Keys, pairs: int) -> Totals:
    totals = Totals.zero()

    def play(pair: int, seat: int) -> int:
        session = Session(keys, pair, seat)
        while not session.over:
            session.deal()
            while session.in_deal:
                session.ask(agent if session.table.turn == seat else opponent)
            count_deal(session.table, seat, totals)
        return match_points(session.table)

    for pair in range(pairs):
        totals.pairs[3 + play(pair, 0), 3 - play(pair, 1)] += 1
    return totals

"""Plays a match of cribbage, in pairs of games with the seats swapped."""

import sys
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import count, product

import numpy as np
from tqdm import tqdm

from smallwits.config.checks import checked_value
from smallwits.core.errors import UserError
from smallwits.core.match import Match as BaseMatch
from smallwits.core.metrics import Metrics
from smallwits.cribbage.policies.policy import OneByOne, Policy, checked_policy
from smallwits.cribbage.rules.events import PEGGING_EVENTS, EventKind
from smallwits.cribbage.rules.simulate import (
    GAMES_AT_ONCE,
    Keys,
    Sides,
    in_chunks,
    keys_for,
    match_games,
    play_deal,
)
from smallwits.cribbage.totals import Totals, count_deal, count_pairs
from smallwits.outside.randomness import globals_seeded_by
from smallwits.runtime.seeds import seeded_generator

SILENT_SECONDS = 3
SKUNK_POINTS, DOUBLE_SKUNK_POINTS = 2, 3
MATCH_POINTS = range(-DOUBLE_SKUNK_POINTS, DOUBLE_SKUNK_POINTS + 1)
SOURCES = {
    "pegging": PEGGING_EVENTS,
    "heels": [EventKind.HEELS],
    "hand": [EventKind.HAND],
    "crib": [EventKind.CRIB],
}


@dataclass(frozen=True)
class Match(BaseMatch):
    totals: Totals

    @cached_property
    def rounds(self) -> Counter[tuple[int, ...]]:
        counts = self.totals.pairs.flatten().tolist()
        return Counter(dict(zip(product(MATCH_POINTS, repeat=2), counts, strict=True)))

    def metrics(self) -> Metrics:
        def share(test: Callable[[int], bool]) -> float:
            return self.mean_and_stderr(test)[0]

        totals, rounds = self.totals, self.rounds.items()
        first_dealer_wins = sum(n * ((dealt > 0) + (other < 0)) for (dealt, other), n in rounds)
        metrics = super().metrics() | {
            "match/win_rate_stderr": self.mean_and_stderr(lambda points: points > 0)[1],
            "match/skunk_rate": share(lambda points: points >= SKUNK_POINTS),
            "match/skunked_rate": share(lambda points: points <= -SKUNK_POINTS),
            "match/double_skunk_rate": share(lambda points: points == DOUBLE_SKUNK_POINTS),
            "match/double_skunked_rate": share(lambda points: points == -DOUBLE_SKUNK_POINTS),
            "match/first_dealer_win_rate": first_dealer_wins / self.games,
            "match/deals_per_game": float(totals.deals[0] / self.games),
        }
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
                cells = "".join(f"{m[f'{who}_{seat}_{source}']:>9.3f}" for source in SOURCES)
                lines.append(f"  {f'{who} as {seat}':<20}{cells}")
        return "\n".join(lines)


def match(agent: Policy, opponent: Policy, games: int, seed: int = 0) -> Match:
    """Plays `games` games, rounded up to an even number.

    The result depends only on the seed, and not on the number of threads.
    """
    agent, opponent = map(checked_policy, (agent, opponent))
    games, seed = checked_value("games", games, int), checked_value("seed", seed, int)
    if games < 3 or seed < 0:
        raise UserError(
            "a match needs games=4 or more, to estimate its standard error, and a seed of 0 or more"
        )
    pairs, keys = (games + 1) // 2, keys_for(seed)
    ours, theirs = agent.batched(), opponent.batched()
    if ours is not None and theirs is not None:
        play = partial(_play, (ours, theirs), keys, is_batched=True)
        parts = in_chunks(play, pairs, GAMES_AT_ONCE // 2)
    else:  # A user's policy may keep state, so it plays one game at a time, on this thread.
        play = partial(_play, (OneByOne(agent), OneByOne(opponent)), keys, is_batched=False)
        parts = (play(pair, pair + 1) for pair in range(pairs))
    totals = Totals.zero()
    # When the output is a log file, show progress only for the slow, one-game-at-a-time path.
    shown = sys.stdout.isatty() or ours is None or theirs is None
    bar = tqdm(
        total=2 * pairs,
        unit=" games",
        delay=SILENT_SECONDS,
        mininterval=1,
        leave=False,
        disable=not shown,
    )
    with bar, globals_seeded_by(seeded_generator(seed, device="cpu")):
        for part in parts:
            totals = Totals(*map(np.add, totals, part))
            bar.update(2 * int(part.pairs.sum()))
    return Match(totals)


def _play(sides: Sides, keys: Keys, start: int, stop: int, *, is_batched: bool) -> Totals:
    states, seats = match_games(keys, np.arange(2 * start, 2 * stop), is_paired=is_batched)
    at_once, totals = GAMES_AT_ONCE if is_batched else 1, Totals.zero()
    for first in range(0, len(states), at_once):
        some = states[first : first + at_once], seats[first : first + at_once]
        for number in count(1):
            play_deal(*some, sides)
            if not count_deal(*some, number, totals):
                break
    count_pairs(states, totals)
    return totals

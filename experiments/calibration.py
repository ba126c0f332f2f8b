"""python -m experiments.calibration GAMES FILE: checks the expert's estimated chance of winning.

`expert` plays whole games. One throw and one pegged card are sampled from each game, so that the
samples are independent. The chance that a hint would show there is compared with the game's result.
"""

import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from smallwits.cribbage import Cribbage
from smallwits.cribbage.builtin import BUILT_IN
from smallwits.cribbage.play.advice import rank_choices
from smallwits.cribbage.rules.engine import GOAL, OVER
from smallwits.cribbage.rules.observations import BatchPlayer, Choices, Observations, observation_at
from smallwits.cribbage.rules.simulate import in_chunks, keys_for, new_games, play_deal
from smallwits.evaluation.intervals import mean_interval, wilson

OPPONENTS = ("expert", "heuristic", "greedy", "random")
DECISIONS = ("throw", "card")
BANDS = 5
Floats = NDArray[np.float64]


@dataclass
class Watched:
    """Wraps a player, and records the observation at each of its decisions."""

    player: BatchPlayer
    throws: list[Observations] = field(default_factory=list)
    plays: list[Observations] = field(default_factory=list)

    def keeps(self, observations: Observations) -> Choices:
        self.throws.append(observations.copy())
        return self.player.keeps(observations)

    def cards(self, observations: Observations) -> Choices:
        self.plays.append(observations.copy())
        return self.player.cards(observations)


def samples(opponent: str, games: int) -> Floats:
    """[games, 3]: the chance shown at a throw, the chance shown at a card, and 1 for a win."""
    expert, other = (BUILT_IN[name](Cribbage()) for name in ("expert", opponent))

    def play(game: int, _: int) -> list[float]:
        seat, watched = np.array([game % 2]), Watched(expert)
        state = new_games(keys_for(0), np.array([game]), seat)
        while state["phase"][0] != OVER:
            play_deal(state, seat, (watched, other))
        random = np.random.default_rng(game)
        drawn = (noted[random.integers(len(noted))] for noted in (watched.throws, watched.plays))
        shown = [rank_choices(observation_at(batch, 0))[0].win_probability for batch in drawn]
        return [*shown, state["score"][0, seat[0]] >= GOAL]

    return np.array(list(in_chunks(play, games, 1)))


def rows(shown: Floats, won: Floats) -> Iterator[str]:
    bands = np.minimum(BANDS * shown, BANDS - 1).astype(int)
    for band in np.unique(bands):
        inside = bands == band
        low, high, count = band / BANDS, (band + 1) / BANDS, int(inside.sum())
        wins = wilson(int(won[inside].sum()), count)
        yield (
            f"{low:.0%} to {high:.0%} | {count:,} | {shown[inside].mean():.1%}"
            f" | {wins.value:.1%} ({wins.low:.1%} to {wins.high:.1%})"
            f" | {100 * (won - shown)[inside].mean():+.1f}"
        )
    gap = mean_interval((100 * (won - shown)).tolist())
    yield (
        f"all | {len(won):,} | {shown.mean():.1%} | {won.mean():.1%}"
        f" | {gap.value:+.1f} ({gap.low:+.1f} to {gap.high:+.1f})"
    )


def main(games: str, file: str) -> None:
    lines = ["opponent | decision | band | games | shown | won | won less shown, in points"]
    lines.append(" | ".join(["---"] * 7))
    for opponent in OPPONENTS:
        *chances, won = samples(opponent, int(games)).T
        for decision, shown in zip(DECISIONS, chances, strict=True):
            lines += [f"{opponent} | {decision} | {row}" for row in rows(shown, won)]
    Path(file).parent.mkdir(parents=True, exist_ok=True)
    Path(file).write_text("".join(f"| {line} |\n" for line in lines), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])

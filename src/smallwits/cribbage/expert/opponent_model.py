"""Models of how an opponent pegs. It lays each card that fits in proportion to a weight.

No weight is zero, so no play is impossible, and a surprise still leaves the expert a belief.
"""

from collections.abc import Callable
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from smallwits.cribbage.rules.cards import rank_of
from smallwits.cribbage.rules.compiled import Record, array, kernel
from smallwits.cribbage.rules.pile import LIMIT, Pile, card_from_end

MOST_POINTS = 14
OpponentName: TypeAlias = Literal["greedy", "sound"]


class OpponentModel(Record):
    """The factors of a card's weight."""

    by_points = array(np.float64, MOST_POINTS + 1)
    by_total = array(np.float64, 2, LIMIT + 1)
    """[after our go, the count that it makes]"""
    by_gap = array(np.float64, 13)
    """In rank, from the card before, if we can answer."""
    by_rank = array(np.float64, 13)


def greedy() -> OpponentModel:
    """The most points at once, with 31 valued at 1 after our go."""
    by_total = np.zeros((2, LIMIT + 1))
    by_total[1, LIMIT] = -1
    return _softmax_model(by_total, np.zeros(13), np.zeros(13), temperature=0.05)


def sound() -> OpponentModel:
    """Takes points, avoids counts and cards that give them away, and saves low cards for the go."""
    by_total, by_gap = np.zeros((2, LIMIT + 1)), np.zeros(13)
    by_total[0, 6:15] = by_total[0, 22:LIMIT] = -0.4  # One rank makes 15 or 31,
    by_total[0, [5, 21]] = -1.2  # or any of the sixteen tens.
    by_total[0, 22:LIMIT] += np.linspace(0.2, 0.8, 9)  # The last card is near.
    by_gap[:3] = -0.5, -0.9, -0.5  # Three of a kind, or a run.
    return _softmax_model(by_total, by_gap, 0.02 * np.arange(13), temperature=0.7)


OPPONENT_MODELS: dict[OpponentName, Callable[[], OpponentModel]] = {
    "sound": sound,
    "greedy": greedy,
}


def _softmax_model(
    by_total: NDArray[np.floating],
    by_gap: NDArray[np.floating],
    by_rank: NDArray[np.floating],
    temperature: float,
) -> OpponentModel:
    """From values in points. A card that is `temperature` worse is laid e times less often."""
    model = OpponentModel.zeros()
    model.by_points[:] = np.exp(np.arange(MOST_POINTS + 1) / temperature)
    model.by_total[:] = np.exp(by_total / temperature)
    model.by_gap[:] = np.exp(by_gap / temperature)
    model.by_rank[:] = np.exp(by_rank / temperature)
    return model


@kernel
def play_weight(model: OpponentModel, before: Pile, after: Pile, points: int, alone: bool) -> float:
    """Of the card that takes the pile from `before` to `after`. `alone` is after our go."""
    rank = rank_of(card_from_end(after.cards, 0))
    weight = model.by_points[points] * model.by_total[int(alone), after.total] * model.by_rank[rank]
    if before.cards and not alone and after.total < LIMIT:
        weight *= model.by_gap[abs(rank - rank_of(card_from_end(before.cards, 0)))]
    return weight

"""Models of how an opponent pegs: it lays each playable card with a probability proportional to the
card's weight.

No weight is zero, so the expert's belief stays valid after any play, however surprising.
"""

from collections.abc import Callable
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from smallwits.cribbage.rules.cards import rank_of
from smallwits.cribbage.rules.compiled import Struct, array, kernel
from smallwits.cribbage.rules.pile import LIMIT, Pile, card_from_end

MOST_POINTS = 14
OpponentName: TypeAlias = Literal["greedy", "sound"]


class OpponentModel(Struct):
    """A card's weight is the product of one entry from each table."""

    by_points = array(np.float64, MOST_POINTS + 1)
    by_total = array(np.float64, 2, LIMIT + 1)
    """[we have said go, the count after the card]: a factor in the opponent's card's weight."""
    by_gap = array(np.float64, 13)
    """[distance in rank from the previous card]: a factor used only if we can still reply."""
    by_rank = array(np.float64, 13)


def greedy() -> OpponentModel:
    """Models the greedy agent: it takes the most points now, but values 31 at 1 after our go."""
    by_total = np.zeros((2, LIMIT + 1))
    by_total[1, LIMIT] = -1
    return _softmax_model(by_total, np.zeros(13), np.zeros(13), temperature=0.05)


def sound() -> OpponentModel:
    """Models a competent player, who takes points, avoids giving them away, and saves low cards."""
    by_total, by_gap = np.zeros((2, LIMIT + 1)), np.zeros(13)
    # From these counts, one rank in reply makes 15 or 31.
    by_total[0, 6:15] = by_total[0, 22:LIMIT] = -0.4
    by_total[0, [5, 21]] = -1.2  # From 5 or 21, any card worth ten makes 15 or 31.
    by_total[0, 22:LIMIT] += np.linspace(0.2, 0.8, 9)  # A high count is more likely to win the go.
    # A card of the same or a near rank invites three of a kind or a run.
    by_gap[:3] = -0.5, -0.9, -0.5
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
    """Converts values in points into softmax weights, exp(value / temperature)."""
    model = OpponentModel.zeros()
    model.by_points[:] = np.exp(np.arange(MOST_POINTS + 1) / temperature)
    model.by_total[:] = np.exp(by_total / temperature)
    model.by_gap[:] = np.exp(by_gap / temperature)
    model.by_rank[:] = np.exp(by_rank / temperature)
    return model


@kernel
def play_weight(model: OpponentModel, before: Pile, after: Pile, points: int, alone: bool) -> float:
    """The weight of the card that turns the pile `before` into `after`.

    `alone` means that we have said go.
    """
    rank = rank_of(card_from_end(after.cards, 0))
    weight = model.by_points[points] * model.by_total[int(alone), after.total] * model.by_rank[rank]
    if before.cards and not alone and after.total < LIMIT:
        weight *= model.by_gap[abs(rank - rank_of(card_from_end(before.cards, 0)))]
    return weight

"""Models of how an opponent pegs. It lays each card that fits in proportion to an urge.

No urge is zero, so no play is impossible, and a surprise cannot leave the expert without a belief.
"""

from typing import Any, TypeAlias

import numpy as np

from smallwits.cribbage.rules.cards import kernel, rank_of
from smallwits.cribbage.rules.pile import CARD_MASK, LIMIT, Pile

MOST_POINTS = 14
HABITS = np.dtype(
    [
        ("by_points", "f8", MOST_POINTS + 1),
        ("by_total", "f8", (2, LIMIT + 1)),  # [after our go, the count that it makes]
        ("by_gap", "f8", 13),  # In rank, from the card before, if we can answer.
        ("by_rank", "f8", 13),
    ]
)
Habits: TypeAlias = Any
"""One HABITS record: factors of the urge."""


def greedy() -> Habits:
    """The most points at once, with 31 valued at 1 after our go."""
    by_total = np.zeros((2, LIMIT + 1))
    by_total[1, LIMIT] = -1
    return _habits(by_total, np.zeros(13), np.zeros(13), looseness=0.05)


def sound() -> Habits:
    """Takes points, avoids counts and cards that give them away, and saves low cards for the go."""
    by_total, by_gap = np.zeros((2, LIMIT + 1)), np.zeros(13)
    by_total[0, 6:15] = by_total[0, 22:LIMIT] = -0.4  # One rank makes 15 or 31,
    by_total[0, [5, 21]] = -1.2  # or any of the sixteen tens.
    by_total[0, 22:LIMIT] += np.linspace(0.2, 0.8, 9)  # The last card is near.
    by_gap[:3] = -0.5, -0.9, -0.5  # Three of a kind, or a run.
    return _habits(by_total, by_gap, 0.02 * np.arange(13), looseness=0.7)


def _habits(
    by_total: np.ndarray, by_gap: np.ndarray, by_rank: np.ndarray, looseness: float
) -> Habits:
    """From worths in points. A card that is `looseness` worse is laid e times less often."""
    worths = np.arange(MOST_POINTS + 1), by_total, by_gap, by_rank
    return np.array([tuple(np.exp(worth / looseness) for worth in worths)], HABITS)[0]


@kernel
def urge(habits: Habits, before: Pile, after: Pile, points: int, alone: bool) -> float:
    rank = rank_of((after.cards & CARD_MASK) - 1)
    factor = (
        habits.by_points[points] * habits.by_total[int(alone), after.total] * habits.by_rank[rank]
    )
    if before.cards and not alone and after.total < LIMIT:
        factor *= habits.by_gap[abs(rank - rank_of((before.cards & CARD_MASK) - 1))]
    return factor

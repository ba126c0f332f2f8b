"""The worth of every pair of scores, by backward induction over recorded deals."""

import numpy as np
from numpy.typing import NDArray

from smallwits.cribbage.expert.book import SCORES
from smallwits.cribbage.rules.cards import kernel
from smallwits.cribbage.rules.engine import GOAL, stake
from smallwits.cribbage.rules.simulate import Tables


def score_worths(as_pone: Tables, as_dealer: Tables) -> NDArray[np.complex128]:
    """[we deal, our score, theirs]. Each deal is replayed from each score, a point at a time."""
    worths = np.zeros((2, SCORES, SCORES), complex)
    stakes = np.array([stake(loser) for loser in range(GOAL)])
    worths[:, GOAL, :GOAL], worths[:, :GOAL, GOAL] = stakes + 1j, -stakes
    worths[:, GOAL, GOAL] = 0.5j  # Only a keep's estimate gets here, when both may peg out.
    _fill(worths, np.stack([_gains(as_pone, 1), _gains(as_dealer, 0)]))
    return worths


def _gains(tables: Tables, seat: int) -> NDArray[np.int8]:
    """[deals, events]: our points, or minus theirs, in order. Zeros come last."""
    events = tables["events"]
    gains = np.where(events["seat"] == seat, events["points"], -events["points"])
    gains[np.arange(gains.shape[1]) >= tables["event_count"][:, None]] = 0
    return np.take_along_axis(gains, np.argsort(gains == 0, stable=True), 1).astype(np.int8)


@kernel
def _fill(worths: NDArray[np.complex128], gains: NDArray[np.int8]) -> None:
    """Somebody scores in every deal, so a pair of scores only needs higher ones."""
    for ours in range(GOAL - 1, -1, -1):
        for theirs in range(GOAL - 1, -1, -1):
            for dealer in range(2):
                total = 0j
                for deal in gains[dealer]:
                    our_score, their_score = ours, theirs
                    for gain in deal:
                        if not gain or our_score >= GOAL or their_score >= GOAL:
                            break
                        our_score, their_score = (
                            our_score + max(gain, 0),
                            their_score - min(gain, 0),
                        )
                    total += worths[1 - dealer, min(our_score, GOAL), min(their_score, GOAL)]
                worths[dealer, ours, theirs] = total / len(gains[dealer])

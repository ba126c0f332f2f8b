"""The expert's decisions: looked up where they repeat, and searched where they do not."""

import numpy as np
from numpy.typing import NDArray

from smallwits.cribbage.expert.book import HEELS, NO_LEAD, POINTS, REGRET_STEP, Book, for_points
from smallwits.cribbage.expert.holdings import count_ways
from smallwits.cribbage.expert.keeps import Pad, crib_chances, new_pad, weigh_keeps
from smallwits.cribbage.expert.search import Desk, new_desk, search_cards
from smallwits.cribbage.policies.keep_rules import THROWS, kept_by
from smallwits.cribbage.policies.policy import BatchPolicy
from smallwits.cribbage.rules.cards import Cards, kernel, lowest, of_rank, rank_of, size
from smallwits.cribbage.rules.engine import Seen
from smallwits.cribbage.rules.observations import Choices, Sights, cards_at, seen_at, without_scores
from smallwits.cribbage.rules.pile import playable
from smallwits.cribbage.rules.show import rank_set

Worths = NDArray[np.complex128]
SEARCHED_FROM = (116, 108)
"""From this score on, pone's and the dealer's first cards are searched: the book plays for points.

Pone's search is over ten times longer.
"""


class Expert(BatchPolicy):
    """Without `to_the_score` it plays for points, and its worths are in points."""

    def __init__(self, book: Book, to_the_score: bool = True) -> None:
        self.book, self.to_the_score = book if to_the_score else for_points(book), to_the_score

    def keeps(self, sights: Sights) -> Choices:
        choices = self.keep_worths(sights).real.argmax(1)
        _to_keeps(sights, choices)
        return choices

    def cards(self, sights: Sights) -> Choices:
        return cards_at(sights, self.card_worths(sights).real.argmax(1))

    def keep_worths(self, sights: Sights) -> Worths:
        """[rows, THROWS]"""
        worths = np.empty((len(sights), len(THROWS)), complex)
        _weigh_keeps(self.book, new_pad(), self._scored(sights), worths)
        return worths

    def card_worths(self, sights: Sights, exact: bool = False) -> Worths:
        """[rows, place in the hand], -inf where there is no playable card.

        Unless they must be `exact`, only the differences between the real parts hold.
        """
        worths = np.full((len(sights), 4), -np.inf, complex)
        _weigh_cards(self.book, new_desk(), self._scored(sights), exact, worths)
        return worths

    def crib_and_pegging(self, dealt: Cards, kept: Cards, dealer: bool) -> tuple[float, float]:
        """The mean points of the crib, and of our pegging less theirs."""
        pad, seat = new_pad(), int(dealer)
        count_ways(2, self.book.throw_rates[seat], dealt, pad.their_throws)
        crib_chances(dealt & ~kept, dealt, pad)
        ours, theirs = self.book.mean_pegging[seat, rank_set(kept)]
        return float(pad.crib @ np.arange(POINTS)), float(ours - theirs + HEELS * (1 - 2 * seat))

    def _scored(self, sights: Sights) -> Sights:
        return sights if self.to_the_score else without_scores(sights)


@kernel
def _weigh_keeps(book: Book, pad: Pad, sights: Sights, worths: Worths) -> None:
    for row in range(len(sights)):
        weigh_keeps(book, pad, seen_at(sights, row), worths[row])


@kernel
def _to_keeps(sights: Sights, throws: Choices) -> None:
    for row in range(len(sights)):
        throws[row] = kept_by(seen_at(sights, row).hand, throws[row])


@kernel
def _weigh_cards(book: Book, desk: Desk, sights: Sights, exact: bool, worths: Worths) -> None:
    for row in range(len(sights)):
        seen = seen_at(sights, row)
        if exact or not _look_up(book, seen, worths[row]):
            search_cards(book, desk, seen, worths[row])


@kernel
def _look_up(book: Book, seen: Seen, worths: Worths) -> bool:
    cards = playable(seen.hand, seen.pile.total)
    if cards == of_rank(cards, rank_of(lowest(cards))):  # There is no choice.
        worths[: size(cards)] = 0
        return True
    near_the_end = max(seen.score, seen.opponent_score) >= SEARCHED_FROM[int(seen.dealer)]
    if seen.hand != seen.kept or near_the_end:
        return False
    lead = rank_of(lowest(seen.opponent_played)) if seen.dealer else NO_LEAD
    for place in range(4):
        worths[place] = -REGRET_STEP * book.regrets[lead, rank_set(seen.kept), place]
    return True

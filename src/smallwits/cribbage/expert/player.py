"""The expert agent. It looks up its first card to peg in a table, and searches for the rest."""

import numpy as np

from smallwits.cribbage.expert.belief import SearchWorkspace
from smallwits.cribbage.expert.book import HEELS, NO_LEAD, POINTS, REGRET_STEP, Book, for_points
from smallwits.cribbage.expert.holdings import count_ways
from smallwits.cribbage.expert.keeps import KeepWorkspace, crib_probabilities, value_keeps
from smallwits.cribbage.expert.search import search_cards
from smallwits.cribbage.expert.values import VALUE, WORST, ZERO, Value, Values, put
from smallwits.cribbage.policies.keep_rules import THROWS, kept_by
from smallwits.cribbage.policies.policy import Advice, BatchPolicy
from smallwits.cribbage.rules.cards import (
    NO_CARD,
    Cards,
    card_name,
    format_cards,
    lowest,
    nth,
    of_rank,
    rank_of,
    size,
)
from smallwits.cribbage.rules.compiled import kernel
from smallwits.cribbage.rules.observations import (
    Choices,
    Observation,
    Observations,
    batch_of,
    cards_at,
    observation_at,
    without_scores,
)
from smallwits.cribbage.rules.pile import playable
from smallwits.cribbage.rules.show import rank_set

SEARCHED_FROM = (116, 108)
"""Once either score reaches this, our first card is searched for: (as non-dealer, as dealer).

The look-up table maximises points, which near the end is not the same as winning. The non-dealer's
threshold is higher because its search takes over ten times as long.
"""


class Expert(BatchPolicy):
    """Maximises expected match points.

    With `to_the_score=False` it ignores the game's score and maximises its points less the
    opponent's, and its values are then in points.
    """

    def __init__(self, book: Book, to_the_score: bool = True) -> None:
        self.book, self.to_the_score = book if to_the_score else for_points(book), to_the_score

    def keeps(self, observations: Observations) -> Choices:
        choices = self.keep_values(observations)["match_points"].argmax(1)
        _to_keeps(observations, choices)
        return choices

    def cards(self, observations: Observations) -> Choices:
        return cards_at(observations, self.card_values(observations)["match_points"].argmax(1))

    def keep_values(self, observations: Observations) -> Values:
        """[rows, 15]: the value of each way to throw two of the six cards."""
        values = np.empty((len(observations), len(THROWS)), VALUE)
        _value_keeps(self.book, KeepWorkspace.zeros(), self._scored(observations), values)
        return values

    def card_values(self, observations: Observations, exact: bool = False) -> Values:
        """[rows, 4]: the value of each card in the hand, padded with WORST after the playable ones.

        Without `exact`, a table may replace the search, and then only the differences between the
        cards' `match_points` are meaningful.
        """
        values = np.full((len(observations), 4), np.array(WORST, VALUE))
        _value_cards(self.book, SearchWorkspace.zeros(), self._scored(observations), exact, values)
        return values

    def advise(self, obs: Observation) -> list[Advice]:
        if obs.cut == NO_CARD:
            (values,) = self.keep_values(batch_of(obs))
            choices = [kept_by(obs.hand, throw) for throw in range(len(THROWS))]
            names = [format_cards(obs.hand & ~kept) for kept in choices]
        else:
            (values,) = self.card_values(batch_of(obs), exact=True)
            legal = playable(obs.hand, obs.pile.total)
            choices = [nth(legal, place) for place in range(size(legal))]
            names = [card_name(card) for card in choices]
        match_points, win_probabilities = values["match_points"], values["win_probability"]
        return list(map(Advice, choices, names, match_points.tolist(), win_probabilities.tolist()))

    def crib_and_pegging(self, dealt: Cards, kept: Cards, dealer: bool) -> tuple[float, float]:
        workspace, seat = KeepWorkspace.zeros(), int(dealer)
        count_ways(2, self.book.throw_rates[seat], dealt, workspace.their_throws)
        crib_probabilities(dealt & ~kept, dealt, workspace)
        ours, theirs = self.book.mean_pegging[seat, rank_set(kept)]
        crib = workspace.crib @ np.arange(POINTS)
        return float(crib), float(ours - theirs + HEELS * (1 - 2 * seat))

    def _scored(self, observations: Observations) -> Observations:
        return observations if self.to_the_score else without_scores(observations)


@kernel
def _value_keeps(
    book: Book, workspace: KeepWorkspace, observations: Observations, values: Values
) -> None:
    for row in range(len(observations)):
        value_keeps(book, workspace, observation_at(observations, row), values[row])


@kernel
def _to_keeps(observations: Observations, throws: Choices) -> None:
    for row in range(len(observations)):
        throws[row] = kept_by(observation_at(observations, row).hand, throws[row])


@kernel
def _value_cards(
    book: Book, workspace: SearchWorkspace, observations: Observations, exact: bool, values: Values
) -> None:
    for row in range(len(observations)):
        obs = observation_at(observations, row)
        if exact or not _look_up(book, obs, values[row]):
            search_cards(book, workspace, obs, values[row])


@kernel
def _look_up(book: Book, obs: Observation, values: Values) -> bool:
    """Fills `values` without a search if that is possible, and returns whether it did."""
    cards = playable(obs.hand, obs.pile.total)
    # All the playable cards have the same rank, so there is nothing to decide.
    if cards == of_rank(cards, rank_of(lowest(cards))):
        for place in range(size(cards)):
            put(values, place, ZERO)
        return True
    near_the_end = max(obs.score, obs.opponent_score) >= SEARCHED_FROM[int(obs.dealer)]
    if obs.hand != obs.kept or near_the_end:
        return False
    lead = rank_of(lowest(obs.opponent_played)) if obs.dealer else NO_LEAD
    for place in range(4):
        regret = REGRET_STEP * book.regrets[lead, rank_set(obs.kept), place]
        put(values, place, Value(-regret, 0.0))
    return True

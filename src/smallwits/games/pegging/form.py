"""The sequence form of pegging. Its gradient is a sum over the endings that the walk found."""

from math import comb

import numpy as np
import torch
from numpy.typing import NDArray

from smallwits.core.game import State
from smallwits.cribbage.rules import engine
from smallwits.cribbage.rules.cards import lowest, rank_of, suit_of
from smallwits.cribbage.rules.compiled import kernel
from smallwits.cribbage.rules.pile import (
    card_from_end,
)
from smallwits.games.pegging.hands import HANDS, numbers_of
from smallwits.games.pegging.rules import (
    DEALER,
    NONE,
    PONE,
    TURN,
    Pegging,
    Rows,
    laid_so_far,
    set_up,
)
from smallwits.games.pegging.walk import HAND_BITS, LAST_HANDS, Endings, walk
from smallwits.runtime.jit import jit
from smallwits.runtime.parallel import in_parallel
from smallwits.runtime.progress import counting
from smallwits.solvers.extensive.graph import Floats, Numbers
from smallwits.solvers.extensive.large import LargeForm
from smallwits.solvers.extensive.sequence_form import Treeplex
from smallwits.solvers.index import Index

SEAT_OF = {1: PONE, -1: DEALER}
WAYS = np.array([[max(0, 4 - own - others) / (own + 1) for others in range(6)] for own in range(6)])
"""The factor on a hand's number of deals for its next card of a rank, given how many of that rank
it and the other hand have already: the cards that are left, over how many it will then have."""
PILES_AT_ONCE = 20_000


class PeggingForm(LargeForm):
    game: Pegging

    def __init__(self, game: Pegging) -> None:
        self.game, (numbering, self.endings) = game, walk(game.cards)
        self.choices = Index(torch.from_numpy(numbering.choices[:, TURN:]))
        self.treeplexes, self.keys = {}, {}
        for sign, seat in SEAT_OF.items():
            count, first, parents, keys = (column[seat] for column in numbering[:-1])
            self.treeplexes[sign] = Treeplex(first[: count + 1], parents[:count])
            self.keys[sign] = keys[:count]
        piles = Index(torch.zeros(0, 2, dtype=torch.long))
        self.pile_numbers = piles.add(torch.from_numpy(self.endings.piles)).numpy()
        self.last_points = _last_points(piles.states.numpy())

    def gradient(self, sign: int, other_plan: Floats) -> Floats:
        gradient, cards = np.zeros(self.treeplexes[sign].first[-1]), self.game.cards
        scale = 1 / (comb(52, cards) * comb(52 - cards, cards))
        tables = self.endings, self.pile_numbers, self.last_points
        _add_gradient(*tables, SEAT_OF[sign], scale, other_plan, gradient)
        return gradient

    def numbers(self, sign: int, state: State) -> Numbers:
        choices = self.choices.nodes(state[:, TURN:]).numpy()
        keys = choices << HAND_BITS | numbers_of(state[:, SEAT_OF[sign]].numpy())
        return self.keys[sign].searchsorted(keys)

    def examples(self, sign: int, numbers: Numbers) -> State:
        choices, hands = np.divmod(self.keys[sign][numbers], 2**HAND_BITS)
        own = HANDS[hands][:, None]
        rows = np.hstack([own, own, self.choices.states.numpy().take(choices, axis=0)])
        return self.game.masked(torch.from_numpy(rows))


def _last_points(piles: Rows) -> NDArray[np.int8]:
    """[piles, own hand, other's]: what the player who has just laid a card gains from there on."""
    points = np.empty((len(piles), LAST_HANDS, LAST_HANDS), np.int8)

    def play(start: int) -> None:
        part = slice(start, start + PILES_AT_ONCE)
        _play_out(piles[part], engine.State.zeros(), points[part])

    with counting("Scoring the last cards", len(piles), "piles") as add:
        for _ in in_parallel(play, range(0, len(piles), PILES_AT_ONCE)):
            add(PILES_AT_ONCE)
    return points


@kernel
def _play_out(piles: Rows, game: engine.State, points: NDArray[np.int8]) -> None:
    for at in range(len(piles)):
        for own in range(LAST_HANDS):
            for others in range(LAST_HANDS):
                set_up(game, 0, HANDS[own], HANDS[others], piles[at, 0], piles[at, 1])
                engine.end_turn(game)
                while game.hand[game.turn]:
                    engine.lay_card(game, lowest(game.hand[game.turn]))
                points[at, own, others] = game.score[0] - game.score[1]


@jit(nogil=True, error_model="numpy")
def _add_gradient(
    endings: Endings,
    pile_numbers: Rows,
    last_points: NDArray[np.int8],
    seat: int,
    scale: float,
    other_plan: Floats,
    gradient: Floats,
) -> None:
    """Two hands are weighed by their number of deals, with suits. `scale` makes that a chance."""
    sides, rows, played, _, nets = endings
    reaches, worths = np.empty((2, LAST_HANDS))
    # How many cards of each rank each has, by the number of the hand that is just that card.
    owns, others = np.empty((2, LAST_HANDS), np.int64)
    for at in range(len(played)):
        own, other, is_reached = rows[at, seat], rows[at, 1 - seat], False
        for hand in range(LAST_HANDS):
            reaches[hand] = 0 if sides[other, hand] == NONE else other_plan[sides[other, hand]]
            is_reached |= reaches[hand] > 0
        if not is_reached:
            continue
        chance = scale
        owns[:] = others[:] = 0
        for later in range(laid_so_far(played[at])):
            card = card_from_end(played[at], later)
            holder, rival = (owns, others) if suit_of(card) == seat else (others, owns)
            hand = 1 + rank_of(card)
            chance *= WAYS[holder[hand], rival[hand]]
            holder[hand] += 1
        laid_last = suit_of(card_from_end(played[at], 0)) == seat
        points, lead = last_points[pile_numbers[at]], (1 - 2 * seat) * nets[at]
        worths[:] = 0
        for theirs in range(LAST_HANDS):
            if reaches[theirs]:
                reach = chance * reaches[theirs] * _ways(theirs, others[theirs], owns[theirs])
                for hand in range(LAST_HANDS):
                    more = points[hand, theirs] if laid_last else -points[theirs, hand]
                    ways = _ways(hand, owns[hand], others[hand] + (hand == theirs))
                    worths[hand] += reach * ways * (lead + more)
        for hand in range(LAST_HANDS):
            if sides[own, hand] != NONE:
                gradient[sides[own, hand]] += worths[hand]


@jit(nogil=True, inline="always")
def _ways(hand: int, own: int, others: int) -> float:
    """Hand 0 is empty, and has no card to deal."""
    return WAYS[own, others] if hand else 1.0

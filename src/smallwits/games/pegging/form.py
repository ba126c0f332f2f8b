"""The sequence form of pegging, from a walk of what is public: the cards laid, and each go.

At each point of the walk, a *side* gives one player's sequence for each hand that they may still
hold. Once neither has two cards, no choice is left. Such an *ending* keeps both sides, and stands
for up to 169 finished games, one for each pair of last cards.
"""

from math import comb
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from smallwits.core.game import State
from smallwits.cribbage.rules import engine
from smallwits.cribbage.rules.cards import card_of_rank, lowest, of_rank, rank_of, size, suit_of
from smallwits.cribbage.rules.compiled import kernel
from smallwits.cribbage.rules.pile import (
    LIMIT,
    Pile,
    card_from_end,
    lay,
    pack,
    peg_points,
    playable,
)
from smallwits.games.pegging.hands import ENDS, HANDS, NUM_RANKS, WITH_RANK, numbers_of
from smallwits.games.pegging.rules import (
    DEALER,
    NET,
    NONE,
    PONE,
    TURN,
    Pegging,
    Rows,
    laid_so_far,
    set_up,
)
from smallwits.runtime.jit import jit
from smallwits.runtime.parallel import in_parallel
from smallwits.runtime.progress import counting
from smallwits.solvers.extensive.graph import Floats, Numbers
from smallwits.solvers.extensive.large import LargeForm
from smallwits.solvers.extensive.sequence_form import Treeplex
from smallwits.solvers.index import Index

SEAT_OF = {1: PONE, -1: DEALER}
LAST_HANDS, HAND_BITS = 1 + NUM_RANKS, 12
CLUBS = 0x1111111111111
"""A hand has one of these for each of its ranks."""
WAYS = np.array([[max(0, 4 - own - others) / (own + 1) for others in range(6)] for own in range(6)])
MOST_CHOICES, MOST_ENDINGS, MOST_STATES = 2_000_000, 14_000_000, 40_000_000
"""Room for four cards. What is not used takes no memory."""
PILES_AT_ONCE = 20_000


class Numbering(NamedTuple):
    """The information states with a choice. Each array is by seat, and then by state."""

    counts: Rows
    first: Numbers
    parents: Numbers
    keys: Rows
    """The row of `choices`, and then in HAND_BITS the hand's number. They ascend."""
    choices: Rows
    """Not by seat: each public point with a choice, as a state with no hands."""


class Endings(NamedTuple):
    sides: Numbers
    """[any, LAST_HANDS]: a sequence for no card and for each rank, or NONE."""
    rows: Numbers
    """[endings, seats]: each player's row of `sides`."""
    played: Rows
    piles: Rows
    """[endings, 2]: the pile's cards, by rank alone, and its total."""
    nets: NDArray[np.int8]
    """Pone's lead so far."""


class PeggingForm(LargeForm):
    game: Pegging

    def __init__(self, game: Pegging) -> None:
        self.game = game
        room = Numbering(
            np.zeros(2, np.int64),
            *np.zeros((2, 2, MOST_STATES), np.int32),
            np.zeros((2, MOST_STATES), np.int64),
            np.zeros((MOST_CHOICES, NET + 1), np.int64),
        )
        endings = Endings(
            np.zeros((MOST_ENDINGS, LAST_HANDS), np.int32),
            np.zeros((MOST_ENDINGS, 2), np.int32),
            np.zeros(MOST_ENDINGS, np.int64),
            np.zeros((MOST_ENDINGS, 2), np.int64),
            np.zeros(MOST_ENDINGS, np.int8),
        )
        choices, count = _walk(game.cards, room, endings)
        self.endings = Endings(endings.sides, *(column[:count] for column in endings[1:]))
        self.choices = Index(torch.from_numpy(room.choices[:choices, TURN:]))
        self.treeplexes, self.keys = {}, {}
        for sign, seat in SEAT_OF.items():
            count = room.counts[seat]
            self.treeplexes[sign] = Treeplex(
                room.first[seat, : count + 1], room.parents[seat, :count]
            )
            self.keys[sign] = room.keys[seat, :count]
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
        return self.masked(torch.from_numpy(rows))

    def masked(self, state: State) -> State:
        return self.game.masked(state)


@jit(nogil=True)
def _walk(cards: int, numbering: Numbering, endings: Endings) -> tuple[int, int]:
    """Fills in both, and gives the numbers of choices and of endings.

    It repeats the engine's rule for a go: each is asked in turn, and two goes end the count.
    """
    dealt = np.zeros(ENDS[cards], np.int32)
    dealt[: ENDS[cards - 1]] = NONE
    numbering.first[:, 0] = 1
    choices = count = rows = 0
    waiting = [
        (
            np.int64(PONE),
            np.int64(0),
            np.int64(0),
            np.int64(0),
            np.int64(0),
            np.int64(0),
            dealt,
            dealt,
        )
    ]
    while waiting:
        seat, played, pile, total, net, goes, own, other = waiting.pop()
        numbering.choices[choices, TURN:] = seat, played, pile, total, net
        before = numbering.counts[seat]
        starts, stuck = _choose(numbering, choices, seat, played, total, own)
        choices += numbering.counts[seat] > before
        if stuck.max() != NONE and goes:
            point = (1 - 2 * seat) * (total < LIMIT)
            waiting.append((1 - seat, played, 0, 0, net + point, 0, other, stuck))
        elif stuck.max() != NONE:
            waiting.append((1 - seat, played, pile, total, net, 1, other, stuck))
        is_last = len(own) <= ENDS[2] and len(other) <= ENDS[1]
        if is_last:
            others_row, rows = rows, _keep(endings.sides, rows, other)
        for rank in range(NUM_RANKS):
            side = _after_laying(starts, rank, total)
            if side.max() == NONE:
                continue
            card = card_of_rank(rank) + seat
            after, line = lay(Pile(pile, total), card), pack(played, card)
            lead = net + (1 - 2 * seat) * peg_points(after)
            if is_last:
                endings.rows[count, seat], endings.rows[count, 1 - seat] = rows, others_row
                endings.played[count], endings.nets[count] = line, lead
                endings.piles[count] = _without_seats(after.cards), after.total
                count, rows = count + 1, _keep(endings.sides, rows, side)
            else:
                waiting.append((1 - seat, line, after.cards, after.total, lead, 0, other, side))
    return choices, count


@jit(nogil=True)
def _choose(
    numbering: Numbering, choice: int, seat: int, played: int, total: int, side: Numbers
) -> tuple[Numbers, Numbers]:
    """Numbers one point's information states. Gives two sides: those that play, and that say go.

    For a hand that plays, the sequence is the one that lays its lowest rank.
    """
    counts, first, parents, keys, _ = numbering
    starts, stuck = np.full_like(side, NONE), np.full_like(side, NONE)
    gone = 0  # The highest suits, so that a hand with too many of a rank overlaps them.
    for later in range(laid_so_far(played)):
        rank = rank_of(card_from_end(played, later))
        gone |= 8 >> size(of_rank(gone, rank)) << card_of_rank(rank)
    for hand in range(len(side)):
        if side[hand] == NONE or HANDS[hand] & gone:
            continue
        options, state = size(playable(HANDS[hand] & CLUBS, total)), counts[seat]
        if options > 1:
            parents[seat, state], keys[seat, state] = side[hand], choice << HAND_BITS | hand
            starts[hand], first[seat, state + 1] = first[seat, state], first[seat, state] + options
            counts[seat] += 1
        else:
            (starts if options else stuck)[hand] = side[hand]
    return starts, stuck


@jit(nogil=True)
def _after_laying(starts: Numbers, rank: int, total: int) -> Numbers:
    side = np.full(ENDS[max(0, np.searchsorted(ENDS, len(starts)) - 1)], NONE, np.int32)
    card = 1 << card_of_rank(rank)
    if len(starts) > 1 and playable(card, total):
        for hand in range(len(side)):
            before = WITH_RANK[hand, rank]
            if starts[before] != NONE:
                side[hand] = starts[before] + size(HANDS[before] & CLUBS & card - 1)
    return side


@jit(nogil=True)
def _keep(sides: Numbers, row: int, side: Numbers) -> int:
    sides[row] = NONE
    sides[row, : len(side)] = side
    return row + 1


@kernel
def _without_seats(cards: int) -> int:
    ranks = 0
    for later in range(laid_so_far(cards) - 1, -1, -1):
        ranks = pack(ranks, card_of_rank(rank_of(card_from_end(cards, later))))
    return ranks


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
    """A pair of hands is weighed by its number of deals, with suits. `scale` makes that a chance.

    Card by card, that number is multiplied by the rank's cards that are left, and divided by how
    many of them the hand then has.
    """
    sides, rows, played, _, nets = endings
    reaches, worths = np.empty((2, LAST_HANDS))
    for at in range(len(played)):
        own, other, is_reached = rows[at, seat], rows[at, 1 - seat], False
        for hand in range(LAST_HANDS):
            reaches[hand] = 0 if sides[other, hand] == NONE else other_plan[sides[other, hand]]
            is_reached |= reaches[hand] > 0
        if not is_reached:
            continue
        chance, owns, others = scale, 0, 0  # Counts of the ranks laid, in four bits each.
        for later in range(laid_so_far(played[at])):
            card = card_from_end(played[at], later)
            is_own, hand = suit_of(card) == seat, 1 + rank_of(card)
            chance *= _ways(owns, others, hand) if is_own else _ways(others, owns, hand)
            owns, others = owns + is_own * HANDS[hand], others + (not is_own) * HANDS[hand]
        laid_last = suit_of(card_from_end(played[at], 0)) == seat
        points, lead = last_points[pile_numbers[at]], (1 - 2 * seat) * nets[at]
        worths[:] = 0
        for theirs in range(LAST_HANDS):
            if reaches[theirs]:
                reach = chance * reaches[theirs] * _ways(others, owns, theirs)
                for hand in range(LAST_HANDS):
                    more = points[hand, theirs] if laid_last else -points[theirs, hand]
                    worths[hand] += (
                        reach * (lead + more) * _ways(owns, others + HANDS[theirs], hand)
                    )
        for hand in range(LAST_HANDS):
            if sides[own, hand] != NONE:
                gradient[sides[own, hand]] += worths[hand]


@jit(nogil=True, inline="always")
def _ways(own: int, others: int, hand: int) -> float:
    """The factor for a hand's next card. The empty hand has none, and so gets 1."""
    if not hand:
        return 1.0
    shift = card_of_rank(hand - 1)
    return WAYS[own >> shift & 15, others >> shift & 15]

"""Numbers the information states of pegging, by a walk of what is public: the cards and each go.

At each point of the walk, a *side* gives one player's sequence for each hand that they may still
hold. Once neither has two cards, no choice is left. Such an *ending* keeps both sides, and stands
for up to 169 finished games, one for each pair of last cards.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from smallwits.cribbage.rules.cards import card_of_rank, of_rank, rank_of, size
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
from smallwits.games.pegging.hands import ENDS, HANDS, NUM_RANKS, WITH_RANK
from smallwits.games.pegging.rules import (
    NET,
    NONE,
    PONE,
    TURN,
    Rows,
    laid_so_far,
)
from smallwits.runtime.jit import jit
from smallwits.solvers.extensive.graph import Numbers

LAST_HANDS, HAND_BITS = 1 + NUM_RANKS, 12
CLUBS = 0x1111111111111
"""A hand has one of these for each of its ranks."""
MOST_CHOICES, MOST_ENDINGS, MOST_STATES = 2_000_000, 14_000_000, 40_000_000
"""Room for four cards. What is not used takes no memory."""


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


def walk(cards: int) -> tuple[Numbering, Endings]:
    numbering = Numbering(
        counts=np.zeros(2, np.int64),
        first=np.zeros((2, MOST_STATES), np.int32),
        parents=np.zeros((2, MOST_STATES), np.int32),
        keys=np.zeros((2, MOST_STATES), np.int64),
        choices=np.zeros((MOST_CHOICES, NET + 1), np.int64),
    )
    endings = Endings(
        sides=np.zeros((MOST_ENDINGS, LAST_HANDS), np.int32),
        rows=np.zeros((MOST_ENDINGS, 2), np.int32),
        played=np.zeros(MOST_ENDINGS, np.int64),
        piles=np.zeros((MOST_ENDINGS, 2), np.int64),
        nets=np.zeros(MOST_ENDINGS, np.int8),
    )
    choices, count = _walk(cards, numbering, endings)
    sides = endings.sides[: endings.rows[:count].max() + 1]
    used = Endings._make([sides, *(column[:count] for column in endings[1:])])
    return numbering._replace(choices=numbering.choices[:choices]), used


@jit(nogil=True)
def _walk(cards: int, numbering: Numbering, endings: Endings) -> tuple[int, int]:
    """Fills in both, and gives the numbers of choices and of endings.

    It repeats the engine's rule for a go: each is asked in turn, and two goes end the count.
    """
    dealt = np.zeros(ENDS[cards], np.int32)
    dealt[: ENDS[cards - 1]] = NONE
    numbering.first[:, 0] = 1
    choices = count = rows = 0
    waiting = [(PONE, 0, 0, 0, 0, 0, dealt, dealt)]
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
    side = np.full(ENDS[max(0, int(np.searchsorted(ENDS, len(starts))) - 1)], NONE, np.int32)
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

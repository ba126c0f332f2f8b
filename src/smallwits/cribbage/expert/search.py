"""Expectimax over the pegging: the best of our cards, and the mean over the opponent's.

It is exact for the book's opponent, and never peeks: our later cards depend only on what has been
laid by then. The turn always passes, and a player who cannot play says go. A test holds that
equal to the engine's rules.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from smallwits.cribbage.expert.book import Book
from smallwits.cribbage.expert.holdings import (
    SETS,
    WITH,
    after_card,
    after_go,
    count_ways,
    share_out,
)
from smallwits.cribbage.expert.opponent_model import MOST_POINTS, urge
from smallwits.cribbage.policies.keep_rules import BY_CUT_RANK
from smallwits.cribbage.rules.cards import (
    NO_CARD,
    Cards,
    kernel,
    lowest,
    of_rank,
    rank_of,
    rest,
    size,
)
from smallwits.cribbage.rules.engine import GOAL, Seen
from smallwits.cribbage.rules.pile import (
    CARD_BITS,
    CARD_MASK,
    LIMIT,
    Pile,
    lay,
    peg_points,
    playable,
)
from smallwits.cribbage.rules.show import show_points

NEGLIGIBLE = 1e-7
"""A line less likely than this is not followed."""
LEVELS = 16
EMPTY = Pile(0, 0)
NO: Any = np.False_
"""False, but not as a literal: see `_worth`."""

DESK = np.dtype(
    [
        *((name, "i8") for name in ("dealer", "our_hand", "cut")),
        ("negligible", "f8"),
        *((name, "f8", (LEVELS, SETS[4])) for name in ("weights", "shares")),
        ("urges", "f8", (LEVELS, 13)),
        ("points", "i8", (LEVELS, 13)),
    ]
)
Desk: TypeAlias = Any
"""One DESK record: what stays the same in one search, and a row of scratch per level."""


class Opponent(NamedTuple):
    level: int
    """The desk's row with the weights of its holdings,"""
    mass: float
    """whose sum is in proportion to the chance of getting here."""
    held: int
    shown: int | np.int64
    """The set of the ranks that it has laid."""
    score: int


def new_desk() -> Desk:
    return np.zeros(1, DESK).view(np.recarray)[0]


@kernel
def search_cards(book: Book, desk: Desk, seen: Seen, worths: NDArray[np.complex128]) -> None:
    """Fills in the worth of each playable card, by its place. With no cut, no show follows."""
    desk.dealer, desk.cut = seen.dealer, seen.cut
    desk.our_hand = show_points(seen.kept, seen.cut, False)
    opponent, cards, worth = believe(book, desk, seen), playable(seen.hand, seen.pile.total), 0j
    desk.negligible = NEGLIGIBLE * opponent.mass
    for place in range(size(cards)):
        card, cards = lowest(cards), rest(cards)
        if card == lowest(of_rank(seen.hand, rank_of(card))):  # Suits make no difference.
            pile, hand = lay(seen.pile, card), seen.hand & ~(1 << card)
            score = seen.score + peg_points(pile)
            worth = _worth(book, desk, opponent, hand, score, pile, NO, NO) / opponent.mass
        worths[place] = worth


@kernel
def believe(book: Book, desk: Desk, seen: Seen) -> Opponent:
    """Replays the deal, and leaves the weights of the opponent's holdings in the desk's row 0."""
    weights, shares, urges = desk.weights[0], desk.shares[0], desk.urges[0]
    known = seen.kept | seen.thrown | (0 if seen.cut == NO_CARD else 1 << seen.cut)
    mass = count_ways(4, book.keep_rates[int(seen.dealer)], known, weights)
    held, shown, pile, ours_last = 4, 0, EMPTY, False
    laid = 4 - size(seen.hand) + size(seen.opponent_played)
    for later in range(laid - 1, -1, -1):
        card = (seen.played >> CARD_BITS * later & CARD_MASK) - 1
        ours, fits = bool(seen.kept >> card & 1), bool(playable(1 << card, pile.total))
        if not fits or (ours and ours_last):
            mass = after_go(held, weights, pile.total, weights)
        pile = pile if fits else EMPTY
        if not ours:
            _weigh_ranks(book, desk, 0, pile, pile.total > 0 and not ours_last)
            share_out(held, weights, urges, shares)
            mass = after_card(held, shares, rank_of(card), urges[rank_of(card)], weights)
            held, shown = held - 1, WITH[4 - held, rank_of(card), shown]
        pile, ours_last = lay(pile, card), ours
    if ours_last or pile.total != seen.pile.total:
        mass = after_go(held, weights, pile.total, weights)
    return Opponent(0, mass, held, np.int64(shown), seen.opponent_score)


@kernel
def _worth(
    book: Book,
    desk: Desk,
    opponent: Opponent,
    hand: Cards,
    score: int,
    pile: Pile,
    our_turn: bool,
    after_a_go: bool,
) -> complex:
    """Of a position, times the opponent's mass.

    Every call must pass the same types, and no literal: Numba cannot cache a recursion otherwise.
    """
    level, mass, held, shown, their_score = opponent
    if score >= GOAL or their_score >= GOAL:
        return mass * book.before_crib[0, min(score, GOAL), min(their_score, GOAL)]
    pile = EMPTY if pile.total == LIMIT else pile
    if not hand and not held:
        last = pile.total > 0
        return mass * _show(
            book, desk, shown, score + (last and not our_turn), their_score + (last and our_turn)
        )
    if held == 1 and not rest(hand):
        return _last_cards(book, desk, opponent, hand, score, pile, our_turn, after_a_go)
    # Two goes in a row end the count, and the second is said by whoever laid its last card.
    turn, stuck_pile, went = not our_turn, EMPTY if after_a_go else pile, not after_a_go

    if our_turn:
        cards, best = playable(hand, pile.total), complex(-np.inf)
        if not cards:
            return _worth(book, desk, opponent, hand, score + after_a_go, stuck_pile, turn, went)
        while cards:
            card = lowest(cards)
            after, cards = lay(pile, card), cards & ~of_rank(cards, rank_of(card))
            left, scored = hand & ~(1 << card), score + peg_points(after)
            worth = _worth(book, desk, opponent, left, scored, after, turn, NO)
            best = worth if worth.real > best.real else best
        return best

    total, weights, below = 0j, desk.weights[level], desk.weights[level + 1]
    chance = (
        after_go(held, weights, pile.total, below) if pile.total > LIMIT - 10 or not held else 0.0
    )
    if chance > desk.negligible:
        stuck = Opponent(level + 1, chance, held, shown, their_score + after_a_go)
        total += _worth(book, desk, stuck, hand, score, stuck_pile, turn, went)
    if mass - chance > desk.negligible:
        urges, shares = desk.urges[level], desk.shares[level]
        _weigh_ranks(book, desk, level, pile, after_a_go)
        share_out(held, weights, urges, shares)
        for rank in range(13):
            chance = after_card(held, shares, rank, urges[rank], below) if urges[rank] else 0.0
            if chance > desk.negligible:
                scored, more = their_score + desk.points[level, rank], WITH[4 - held, rank, shown]
                laid = Opponent(level + 1, chance, held - 1, np.int64(more), scored)
                total += _worth(book, desk, laid, hand, score, lay(pile, 4 * rank), turn, NO)
    return total


@kernel
def _last_cards(
    book: Book,
    desk: Desk,
    opponent: Opponent,
    hand: Cards,
    score: int,
    pile: Pile,
    our_turn: bool,
    after_a_go: bool,
) -> complex:
    """As `_worth`, once nobody has a choice. Most of the tree is here, so it does not recurse."""
    total = 0j
    for rank in range(13):
        weight = desk.weights[opponent.level, rank]
        if weight <= desk.negligible:
            continue
        # The player to move is first in each pair.
        ours, now, went = our_turn, pile, after_a_go
        cards = (hand, 1 << 4 * rank) if ours else (1 << 4 * rank, hand)
        scores = (score, opponent.score) if ours else (opponent.score, score)
        while cards[0] | cards[1] and max(scores) < GOAL:
            if playable(cards[0], now.total):
                now, went = lay(now, lowest(cards[0])), False
                last = not cards[1] and now.total < LIMIT
                cards, scores = (cards[1], 0), (scores[1], scores[0] + peg_points(now) + last)
            else:
                cards, scores = (cards[1], cards[0]), (scores[1], scores[0] + went)
                now, went = EMPTY if went else now, not went
            now, ours = EMPTY if now.total == LIMIT else now, not ours
        ends = scores if ours else (scores[1], scores[0])
        total += weight * _show(book, desk, WITH[3, rank, opponent.shown], ends[0], ends[1])
    return total


@kernel
def _weigh_ranks(book: Book, desk: Desk, level: int, pile: Pile, alone: bool) -> None:
    """What each rank would score for the opponent, and its urge to lay it: 0 if it does not fit."""
    for rank in range(13):
        after = lay(pile, 4 * rank)
        desk.urges[level, rank] = 0.0
        if after.total <= LIMIT:
            points = min(peg_points(after), MOST_POINTS)  # Only a fifth of a rank would make more.
            desk.points[level, rank] = points
            desk.urges[level, rank] = urge(book.habits, pile, after, points, alone)


@kernel
def _show(book: Book, desk: Desk, shown: int | np.int64, score: int, their_score: int) -> complex:
    """The hands count in order, pone's first, and only until somebody is out."""
    ours, theirs = score + desk.our_hand, their_score + BY_CUT_RANK[shown, rank_of(desk.cut)]
    if score >= GOAL or their_score >= GOAL or desk.cut == NO_CARD:
        ours, theirs = score, their_score
    elif desk.dealer and theirs >= GOAL:
        ours = score
    elif not desk.dealer and ours >= GOAL:
        theirs = their_score
    return book.before_crib[desk.dealer, min(ours, GOAL), min(theirs, GOAL)]

"""Expectimax search of the pegging: the maximum over our cards, the mean over the opponent's.

The result is exact if the opponent plays as modelled. It uses no hidden information: our later
cards depend only on the cards laid by then. In this search the turn always alternates, and a player
who cannot play says go. A test checks that this scores the same as the engine.
"""

from typing import NamedTuple

import numpy as np

from smallwits.cribbage.expert.belief import Belief, SearchWorkspace, infer_belief, predict_play
from smallwits.cribbage.expert.book import Book
from smallwits.cribbage.expert.holdings import WITH, after_card, after_go
from smallwits.cribbage.expert.values import WORST, ZERO, Value, Values, divided, plus, put, times
from smallwits.cribbage.rules.cards import (
    NO_CARD,
    Cards,
    card_of_rank,
    lowest,
    of_rank,
    rank_of,
    rest,
    size,
)
from smallwits.cribbage.rules.compiled import kernel
from smallwits.cribbage.rules.engine import GOAL
from smallwits.cribbage.rules.observations import Observation
from smallwits.cribbage.rules.pile import EMPTY, LIMIT, Pile, lay, peg_points, playable
from smallwits.cribbage.rules.show import BY_CUT_RANK, show_points

NEGLIGIBLE = 1e-7
"""A sequence of cards with a lower probability than this is pruned."""


class Node(NamedTuple):
    """Our side of a position in the search. The opponent's side is a `Belief`."""

    hand: Cards
    score: int
    pile: Pile
    our_turn: bool
    after_a_go: bool


@kernel
def search_cards(book: Book, workspace: SearchWorkspace, obs: Observation, values: Values) -> None:
    """Writes the value of each playable card to `values`, in the order of the hand.

    If the observation has no cut, the hands are not counted after the pegging.
    """
    workspace.dealer, workspace.cut = obs.dealer, obs.cut
    workspace.hand_points = show_points(obs.kept, obs.cut, False)
    belief = infer_belief(book, workspace, obs)
    workspace.negligible = NEGLIGIBLE * belief.mass
    cards, value = playable(obs.hand, obs.pile.total), ZERO
    for place in range(size(cards)):
        card, cards = lowest(cards), rest(cards)
        # Search each rank once. Another card of the same rank reuses the previous value.
        if card == lowest(of_rank(obs.hand, rank_of(card))):
            child = _after_our_card(obs.hand, obs.score, obs.pile, card)
            value = divided(_expectimax(book, workspace, belief, child), belief.mass)
        put(values, place, value)


@kernel
def _expectimax(book: Book, workspace: SearchWorkspace, belief: Belief, node: Node) -> Value:
    """The node's value, times the unnormalised probability of reaching it (`belief.mass`).

    Both players' turns are in one function, and every call passes the same types, because Numba
    cannot otherwise cache a recursive function.
    """
    level, mass, held, shown, their_score = belief
    hand, score, pile, our_turn, after_a_go = node
    if score >= GOAL or their_score >= GOAL:
        return times(book.before_crib[0, min(score, GOAL), min(their_score, GOAL)], mass)
    pile = EMPTY if pile.total == LIMIT else pile
    if not hand and not held:
        last_card = pile.total > 0
        ours, theirs = score + (last_card and not our_turn), their_score + (last_card and our_turn)
        return times(_show(book, workspace, shown, ours, theirs), mass)
    if held == 1 and not rest(hand):
        return _last_cards(book, workspace, belief, Node(hand, score, pile, our_turn, after_a_go))
    # Two goes in a row end the count. The second is said by the player who laid the last card, who
    # scores a point for it.
    pile_after_go = EMPTY if after_a_go else pile

    if our_turn:
        cards, best = playable(hand, pile.total), WORST
        if not cards:
            child = Node(hand, score + after_a_go, pile_after_go, False, not after_a_go)
            return _expectimax(book, workspace, belief, child)
        while cards:
            card = lowest(cards)
            cards &= ~of_rank(cards, rank_of(card))
            value = _expectimax(book, workspace, belief, _after_our_card(hand, score, pile, card))
            best = value if value.match_points > best.match_points else best
        return best

    total, go_mass, below = ZERO, 0.0, workspace.weights[level + 1]
    if pile.total > LIMIT - 10 or not held:
        go_mass = after_go(held, workspace.weights[level], pile.total, below)
    if go_mass > workspace.negligible:
        stuck = Belief(level + 1, go_mass, held, shown, their_score + after_a_go)
        child = Node(hand, score, pile_after_go, True, not after_a_go)
        total = plus(total, _expectimax(book, workspace, stuck, child))
    if mass - go_mass > workspace.negligible:
        predict_play(book, workspace, level, held, pile, after_a_go)
        for rank in range(13):
            weight = workspace.play_weights[level, rank]
            if not weight:
                continue
            card_mass = after_card(held, workspace.shares[level], rank, weight, below)
            if card_mass > workspace.negligible:
                scored = their_score + workspace.play_points[level, rank]
                now_shown = np.int64(WITH[4 - held, rank, shown])
                laid = Belief(level + 1, card_mass, held - 1, now_shown, scored)
                child = Node(hand, score, lay(pile, card_of_rank(rank)), True, False)
                total = plus(total, _expectimax(book, workspace, laid, child))
    return total


@kernel
def _after_our_card(hand: Cards, score: int, pile: Pile, card: int) -> Node:
    after = lay(pile, card)
    return Node(hand & ~(1 << card), score + peg_points(after), after, False, False)


@kernel
def _last_cards(book: Book, workspace: SearchWorkspace, belief: Belief, node: Node) -> Value:
    """`_expectimax` for when each player has at most one card, so that neither has a choice.

    Most nodes of the tree are of this kind, so it is a plain loop with no recursion.
    """
    total = ZERO
    for rank in range(13):
        weight = workspace.weights[belief.level, rank]
        if weight > workspace.negligible:
            ours, theirs = _play_out(node, 1 << card_of_rank(rank), belief.score)
            value = _show(book, workspace, WITH[3, rank, belief.shown], ours, theirs)
            total = plus(total, times(value, weight))
    return total


@kernel
def _play_out(node: Node, their_hand: Cards, their_score: int) -> tuple[int, int]:
    """Our score and the opponent's after the pegging, when each has at most one card left."""
    hand, score, pile, our_turn, after_a_go = node
    other_hand, other_score = their_hand, their_score
    if not our_turn:  # From here on, `hand` and `score` belong to the player to move.
        hand, other_hand, score, other_score = other_hand, hand, other_score, score
    while hand | other_hand and max(score, other_score) < GOAL:
        if playable(hand, pile.total):
            pile, hand, after_a_go = lay(pile, lowest(hand)), 0, False
            score += peg_points(pile) + (not other_hand and pile.total < LIMIT)
        else:
            score += after_a_go
            pile, after_a_go = EMPTY if after_a_go else pile, not after_a_go
        pile, our_turn = EMPTY if pile.total == LIMIT else pile, not our_turn
        hand, other_hand, score, other_score = other_hand, hand, other_score, score
    return (score, other_score) if our_turn else (other_score, score)


@kernel
def _show(
    book: Book, workspace: SearchWorkspace, shown: int | np.int64, score: int, their_score: int
) -> Value:
    """The value after counting both hands, the non-dealer's first, until a player reaches 121."""
    ours = score + workspace.hand_points
    theirs = their_score + BY_CUT_RANK[shown, rank_of(workspace.cut)]
    if score >= GOAL or their_score >= GOAL or workspace.cut == NO_CARD:
        ours, theirs = score, their_score
    elif workspace.dealer and theirs >= GOAL:
        ours = score
    elif not workspace.dealer and ours >= GOAL:
        theirs = their_score
    return book.before_crib[workspace.dealer, min(ours, GOAL), min(theirs, GOAL)]

"""The expert's belief about the opponent's hand, and how each card and go updates it."""

from typing import NamedTuple

import numpy as np

from smallwits.cribbage.expert.book import Book
from smallwits.cribbage.expert.holdings import (
    SETS,
    WITH,
    after_card,
    after_go,
    count_ways,
    share_out,
)
from smallwits.cribbage.expert.opponent_model import MOST_POINTS, play_weight
from smallwits.cribbage.rules.cards import card_of_rank, rank_of, size
from smallwits.cribbage.rules.compiled import Record, array, kernel
from smallwits.cribbage.rules.observations import Observation, own_cards_and_cut
from smallwits.cribbage.rules.pile import (
    EMPTY,
    LIMIT,
    Pile,
    card_from_end,
    lay,
    peg_points,
    playable,
)

LEVELS = 16


class SearchWorkspace(Record):
    """What stays the same in one search, and scratch arrays with a row for each level."""

    dealer: int
    hand_points: int
    cut: int
    negligible: float
    """A belief of less mass than this is not followed."""
    weights = array(np.float64, LEVELS, SETS[4])
    """Of each set of ranks that the opponent may hold."""
    shares = array(np.float64, LEVELS, SETS[4])
    play_weights = array(np.float64, LEVELS, 13)
    """Of the opponent's laying each rank: 0 if it does not fit."""
    play_points = array(np.int64, LEVELS, 13)


class Belief(NamedTuple):
    """The opponent, as far as we know it."""

    level: int
    """The workspace's row with the weights of its holdings,"""
    mass: float
    """whose sum is in proportion to the probability of getting here."""
    held: int
    shown: int | np.int64
    """The set of the ranks that it has laid."""
    score: int


@kernel
def infer_belief(book: Book, workspace: SearchWorkspace, obs: Observation) -> Belief:
    """Replays the deal, and leaves the weights of the opponent's holdings in row 0."""
    weights, shares = workspace.weights[0], workspace.shares[0]
    mass = count_ways(4, book.keep_rates[int(obs.dealer)], own_cards_and_cut(obs), weights)
    held, shown, pile, ours_last = 4, 0, EMPTY, False
    laid = 4 - size(obs.hand) + size(obs.opponent_played)
    for later in range(laid - 1, -1, -1):
        card = card_from_end(obs.played, later)
        ours, fits = bool(obs.kept >> card & 1), bool(playable(1 << card, pile.total))
        if not fits or (ours and ours_last):
            mass = after_go(held, weights, pile.total, weights)
        pile = pile if fits else EMPTY
        if not ours:
            rank = rank_of(card)
            predict_play(book, workspace, 0, held, pile, pile.total > 0 and not ours_last)
            mass = after_card(held, shares, rank, workspace.play_weights[0, rank], weights)
            held, shown = held - 1, WITH[4 - held, rank, shown]
        pile, ours_last = lay(pile, card), ours
    if ours_last or pile.total != obs.pile.total:
        mass = after_go(held, weights, pile.total, weights)
    return Belief(0, mass, held, np.int64(shown), obs.opponent_score)


@kernel
def predict_play(
    book: Book, workspace: SearchWorkspace, level: int, held: int, pile: Pile, alone: bool
) -> None:
    """Fills in a level's play points, play weights and shares, ready for `after_card`."""
    play_weights = workspace.play_weights[level]
    for rank in range(13):
        after = lay(pile, card_of_rank(rank))
        play_weights[rank] = 0.0
        if after.total <= LIMIT:
            points = min(peg_points(after), MOST_POINTS)  # Only a fifth of a rank would make more.
            workspace.play_points[level, rank] = points
            play_weights[rank] = play_weight(book.opponent_model, pile, after, points, alone)
    share_out(held, workspace.weights[level], play_weights, workspace.shares[level])

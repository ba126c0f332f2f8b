"""The expert's probability distribution over the opponent's hidden cards, updated by Bayes' rule
after each card that the opponent lays and each go that it says.
"""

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
from smallwits.cribbage.rules.compiled import Struct, array, kernel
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


class SearchWorkspace(Struct):
    """The constants of one search, and scratch arrays with a row for each level of the tree."""

    dealer: int
    hand_points: int
    cut: int
    negligible: float
    """A branch whose `Belief.mass` is below this is pruned."""
    weights = array(np.float64, LEVELS, SETS[4])
    """[level, hand]: the unnormalised probability that the opponent holds that hand of ranks."""
    shares = array(np.float64, LEVELS, SETS[4])
    """[level, hand]: `weights`, divided by the sum of `play_weights` over the hand's cards."""
    play_weights = array(np.float64, LEVELS, 13)
    """[level, rank]: how likely the opponent is to lay that rank; 0 if it would pass 31."""
    play_points = array(np.int64, LEVELS, 13)


class Belief(NamedTuple):
    """What is known about the opponent at one node of the search."""

    level: int
    """The row of `SearchWorkspace.weights` that holds the distribution over its cards."""
    mass: float
    """The sum of that row, which is proportional to the probability of reaching this node."""
    held: int
    """How many cards the opponent still holds."""
    shown: int | np.int64
    """The ranks that the opponent has laid so far, as an index into `rank_sets`."""
    score: int


@kernel
def infer_belief(book: Book, workspace: SearchWorkspace, obs: Observation) -> Belief:
    """Replays the pegging so far, and writes the resulting belief to `workspace.weights[0]`."""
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
    """Predicts the opponent's next card: fills this level's `play_points`, `play_weights` and
    `shares`, which `after_card` then uses. `alone` means that we have said go.
    """
    play_weights = workspace.play_weights[level]
    for rank in range(13):
        after = lay(pile, card_of_rank(rank))
        play_weights[rank] = 0.0
        if after.total <= LIMIT:
            # The cap is reached only by an impossible card: the fifth of a rank.
            points = min(peg_points(after), MOST_POINTS)
            workspace.play_points[level, rank] = points
            play_weights[rank] = play_weight(book.opponent_model, pile, after, points, alone)
    share_out(held, workspace.weights[level], play_weights, workspace.shares[level])

"""Computes the expert's look-up tables ("books") by simulating deals against each opponent."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from smallwits.cribbage.expert.belief import SearchWorkspace, infer_belief
from smallwits.cribbage.expert.book import (
    HEELS,
    NO_LEAD,
    OURS,
    POINTS,
    REGRET_STEP,
    THEIRS,
    Book,
    blank_book,
    book_path,
    completed,
    to_bytes,
)
from smallwits.cribbage.expert.holdings import MEMBERS, SETS, count_ways
from smallwits.cribbage.expert.opponent_model import OPPONENT_MODELS, OpponentName
from smallwits.cribbage.expert.player import Expert
from smallwits.cribbage.expert.score_values import between_equals, score_values
from smallwits.cribbage.policies import strategies
from smallwits.cribbage.policies.strategies import Strategy
from smallwits.cribbage.rules.cards import DECK, NO_CARD, Cards, card_of_rank, mask_of
from smallwits.cribbage.rules.events import PEGGING_EVENTS, EventKind
from smallwits.cribbage.rules.observations import BatchPlayer, Observation, batch_of
from smallwits.cribbage.rules.pile import EMPTY, lay
from smallwits.cribbage.rules.show import RANK_SETS
from smallwits.cribbage.rules.simulate import (
    GAMES_AT_ONCE,
    Counts,
    Sides,
    States,
    first_deals,
    in_chunks,
    keys_for,
    points_scored,
)
from smallwits.runtime.atomic import write_atomically

RULES = {"greedy": strategies.greedy, "sound": strategies.heuristic}
"""For each modelled opponent, the strategy that picks the four cards that it keeps."""
RANDOM_KEEPS = {"greedy": 0.0, "sound": 0.2}
"""How often each opponent is assumed to keep four random cards, per choice by its strategy."""
SEED = 1_000_000
"""A seed unlike those of evaluation matches, so that the tables are built on other deals."""
WATCHED_DEALS, RECORDED_DEALS = 300_000, 30_000
"""How many deals to simulate per seat: to count the cards the opponent keeps, and the points."""


def rebuild_books(folder: Path) -> None:
    for opponent in OPPONENT_MODELS:
        write_atomically(book_path(opponent, folder), to_bytes(build_book(opponent)))


def build_book(opponent: OpponentName) -> Book:
    book, rules = blank_book(opponent), RULES[opponent]()
    for dealer in range(2):
        _record_keeps(book, dealer, rules, RANDOM_KEEPS[opponent])
    _search_openings(book)
    _record_points(
        book,
        [_deals((strategies.heuristic(), rules), dealer, RECORDED_DEALS) for dealer in range(2)],
    )

    sides = Expert(completed(book), to_the_score=False), modelled_opponent(opponent, book)
    deals = [_deals(sides, dealer, RECORDED_DEALS) for dealer in range(2)]
    _record_points(book, deals)
    book.values[:] = score_values(*deals)
    # The "sound" opponent is the expert itself, so each deal also counts from the other seat.
    if opponent == "sound":
        book.values[:] = between_equals(book.values)
    return completed(book)


def modelled_opponent(opponent: OpponentName, book: Book) -> BatchPlayer:
    """The player that acts as this opponent in simulated deals."""
    return Expert(book, to_the_score=False) if opponent == "sound" else RULES[opponent]()


def _deals(sides: Sides, dealer: int, count: int) -> States:
    def play(start: int, stop: int) -> States:
        return first_deals(sides, np.full(stop - start, dealer), keys_for(SEED + dealer), start)

    return np.concatenate(list(in_chunks(play, count, GAMES_AT_ONCE)))


def _record_keeps(book: Book, dealer: int, rules: Strategy, random_keeps: float) -> None:
    """Fills `keep_rates` and `throw_rates` from the opponent's choices in simulated deals."""
    states = _deals((strategies.random(), rules), dealer, WATCHED_DEALS)
    for held, field, rates in ((4, "kept", book.keep_rates), (2, "thrown", book.throw_rates)):
        cards = (
            (states[field][:, dealer, None] >> np.arange(DECK) & 1).nonzero()[1].reshape(-1, held)
        )
        digits = 13 ** np.arange(held)
        counts = np.bincount(cards // 4 @ digits, minlength=13**held)
        count_ways(held, np.ones(SETS[held], np.float32), 0, ways := np.empty(SETS[held]))
        # Add half a count to each, so that no hand has a probability of zero.
        rates[dealer] = (counts[MEMBERS[held, : SETS[held], :held] @ digits] + 0.5) / ways
        rates[dealer] += random_keeps * len(states) / ways.sum()


def _search_openings(book: Book) -> None:
    """Fills `regrets` and `mean_pegging` by searching our first card for every four-card hand: as
    non-dealer, and as dealer after each card that the opponent could lead.
    """
    expert = Expert(book, to_the_score=False)

    def search(start: int, stop: int) -> None:
        for index in range(start, stop):
            _search_keep(book, expert, index)

    list(in_chunks(search, len(RANK_SETS), 20))


def _search_keep(book: Book, expert: Expert, index: int) -> None:
    ranks = RANK_SETS[index].tolist()
    kept = mask_of(card_of_rank(r) + ranks[:place].count(r) for place, r in enumerate(ranks))
    leads = [rank for rank in range(13) if ranks.count(rank) < 4]
    first = _leading(kept)
    # The lead is a spade, since `kept` takes the other three suits of a rank first.
    replies = [_facing(first, card_of_rank(lead) + 3) for lead in leads]
    values = expert.card_values(batch_of(first, *replies), exact=True)
    # The expert here plays for points, so these fields hold points: see `for_points`.
    margins, points = values["match_points"], values["win_probability"]
    best = np.arange(len(values)), margins.argmax(1)
    regrets = np.ceil((margins[best][:, None] - margins) / REGRET_STEP - 1e-4)
    book.regrets[[NO_LEAD, *leads], index] = regrets.clip(0, 255)

    as_pone, *as_dealer = np.stack([points[best], points[best] - margins[best]], axis=1)
    weights = [infer_belief(expert.book, SearchWorkspace.zeros(), obs).mass for obs in replies]
    book.mean_pegging[:, index] = as_pone, np.average(as_dealer, axis=0, weights=weights)
    book.mean_pegging[0, index, THEIRS] += HEELS
    book.mean_pegging[1, index, OURS] += HEELS


def _leading(kept: Cards) -> Observation:
    """What the non-dealer sees before the first card is pegged, without a cut or thrown cards."""
    return Observation(
        hand=kept,
        kept=kept,
        thrown=0,
        cut=NO_CARD,
        dealer=False,
        score=0,
        opponent_score=0,
        pile=EMPTY,
        played=0,
        opponent_played=0,
        opponent_passed=False,
        luck=0,
    )


def _facing(first: Observation, lead: int) -> Observation:
    """What the dealer sees with the hand of `first`, after the opponent opens with `lead`."""
    pile = lay(EMPTY, lead)
    return first._replace(dealer=True, pile=pile, played=pile.cards, opponent_played=1 << lead)


def _record_points(book: Book, deals: list[States]) -> None:
    for dealer, states in enumerate(deals):
        we, they = 1 - dealer, dealer
        pegged = points_scored(states, [EventKind.HEELS, *PEGGING_EVENTS])
        book.usual_pegging[dealer] = [_distribution(pegged[:, seat]) for seat in (we, they)]
        book.their_hand[dealer] = _distribution(points_scored(states, [EventKind.HAND])[:, they])
        book.crib[dealer] = _distribution(points_scored(states, [EventKind.CRIB]).sum(1))


def _distribution(points: Counts) -> NDArray[np.float64]:
    return np.bincount(points.clip(max=POINTS - 1), minlength=POINTS) / len(points)

"""Works out a book from nothing but the rules and a model of the opponent."""

from pathlib import Path

import numpy as np

from smallwits.cribbage.expert.book import (
    HEELS,
    NO_LEAD,
    POINTS,
    REGRET_STEP,
    Book,
    book_path,
    completed,
    new_book,
    save,
)
from smallwits.cribbage.expert.holdings import MEMBERS, SETS, count_ways
from smallwits.cribbage.expert.player import Expert
from smallwits.cribbage.expert.score_values import score_worths
from smallwits.cribbage.expert.search import EMPTY, believe, new_desk
from smallwits.cribbage.policies import strategies
from smallwits.cribbage.policies.strategies import Strategy
from smallwits.cribbage.rules.cards import NO_CARD, mask_of
from smallwits.cribbage.rules.engine import Event, Seen
from smallwits.cribbage.rules.observations import Player, sights_of
from smallwits.cribbage.rules.pile import lay
from smallwits.cribbage.rules.show import RANK_SETS
from smallwits.cribbage.rules.simulate import (
    TABLES_AT_ONCE,
    Sides,
    Tables,
    first_deals,
    in_chunks,
    keys_for,
)

RULES = {"greedy": strategies.greedy, "sound": strategies.heuristic}
"""Whose keeps each model has,"""
CARELESS = {"greedy": 0.0, "sound": 0.2}
"""and how many random ones it adds for each of those."""
SEED = 1_000_000
"""Far from those that matches use."""
WATCHED_DEALS, RECORDED_DEALS = 300_000, 30_000
"""In each seat."""


def rebuild_books(folder: Path) -> None:
    for opponent in ("sound", "greedy"):
        save(build_book(opponent), book_path(opponent, folder))


def build_book(opponent: str) -> Book:
    book, rules = new_book(opponent), RULES[opponent]()
    for dealer in range(2):
        _note_keeps(book, dealer, rules, CARELESS[opponent])
    _search_openings(book)
    _note_points(
        book,
        [_deals((strategies.heuristic(), rules), dealer, RECORDED_DEALS) for dealer in range(2)],
    )

    sides = Expert(completed(book), to_the_score=False), modelled_opponent(opponent, book)
    deals = [_deals(sides, dealer, RECORDED_DEALS) for dealer in range(2)]
    _note_points(book, deals)
    book.worths[:] = score_worths(*deals)
    if opponent == "sound":  # Between equals, each deal also counts from the other side.
        book.worths[:] = (book.worths + 1j - book.worths[::-1].swapaxes(1, 2)) / 2
    return completed(book)


def modelled_opponent(opponent: str, book: Book) -> Player:
    """Who stands for the model in simulated deals."""
    return Expert(book, to_the_score=False) if opponent == "sound" else RULES[opponent]()


def _deals(sides: Sides, dealer: int, count: int) -> Tables:
    def play(start: int, stop: int) -> Tables:
        return first_deals(sides, np.full(stop - start, dealer), keys_for(SEED + dealer), start)

    return np.concatenate(list(in_chunks(play, count, TABLES_AT_ONCE)))


def _note_keeps(book: Book, dealer: int, rules: Strategy, careless: float) -> None:
    """How often the opponent keeps and throws each set of ranks, per way to be dealt it."""
    tables = _deals((strategies.random(), rules), dealer, WATCHED_DEALS)
    for held, field, rates in ((4, "kept", book.keep_rates), (2, "thrown", book.throw_rates)):
        cards = (tables[field][:, dealer, None] >> np.arange(52) & 1).nonzero()[1].reshape(-1, held)
        digits = 13 ** np.arange(held)
        seen = np.bincount(cards // 4 @ digits, minlength=13**held)
        count_ways(held, np.ones(SETS[held], np.float32), 0, ways := np.empty(SETS[held]))
        # Half a sighting more, so that no holding is ever ruled out.
        rates[dealer] = (seen[MEMBERS[held, : SETS[held], :held] @ digits] + 0.5) / ways
        rates[dealer] += careless * len(tables) / ways.sum()


def _search_openings(book: Book) -> None:
    """Our first card, for every keep: as pone, and after each lead."""
    expert = Expert(book, to_the_score=False)

    def search(start: int, stop: int) -> None:
        for index in range(start, stop):
            _search_keep(book, expert, index)

    list(in_chunks(search, len(RANK_SETS), 20))


def _search_keep(book: Book, expert: Expert, index: int) -> None:
    ranks = RANK_SETS[index].tolist()
    kept = mask_of(4 * rank + ranks[:place].count(rank) for place, rank in enumerate(ranks))
    leads = [rank for rank in range(13) if ranks.count(rank) < 4]
    first = Seen(kept, kept, 0, NO_CARD, False, 0, 0, EMPTY, 0, 0, False, 0)
    replies = [
        first._replace(dealer=True, pile=pile, played=pile.cards, opponent_played=1 << 4 * lead + 3)
        for lead in leads
        for pile in [lay(EMPTY, 4 * lead + 3)]
    ]
    worths = expert.card_worths(sights_of(first, *replies), exact=True)
    best = worths[np.arange(len(worths)), worths.real.argmax(1)]
    regrets = np.ceil((best.real[:, None] - worths.real) / REGRET_STEP - 1e-4)
    book.regrets[[NO_LEAD, *leads], index] = regrets.clip(0, 255)
    chances = [believe(expert.book, new_desk(), reply).mass for reply in replies]
    for dealer, mean in enumerate((best[0], np.average(best[1:], weights=chances))):
        book.mean_pegging[dealer, index] = mean.imag, mean.imag - mean.real
        book.mean_pegging[dealer, index, 1 - dealer] += HEELS


def _note_points(book: Book, deals: list[Tables]) -> None:
    for dealer, tables in enumerate(deals):
        we, they = 1 - dealer, dealer
        pegged = Event.HEELS, Event.CARD, Event.LAST_CARD
        book.usual_pegging[dealer] = [_chances(tables, pegged, seat) for seat in (we, they)]
        book.their_hand[dealer] = _chances(tables, (Event.HAND,), they)
        book.crib[dealer] = _chances(tables, (Event.CRIB,), 0)


def _chances(tables: Tables, kinds: tuple[Event, ...], seat: int) -> np.ndarray:
    events = tables["events"]
    counts = np.isin(events["kind"], kinds) & (events["seat"] == seat)
    counts &= np.arange(events.shape[1]) < tables["event_count"][:, None]
    points = (events["points"] * counts).sum(1).clip(max=POINTS - 1)
    return np.bincount(points, minlength=POINTS) / len(tables)

"""The game to 121, one decision at a time. Every way to play goes through these functions.

Seats are 0 and 1, and seat 0 deals first.
"""

from enum import IntEnum
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from smallwits.cribbage.rules.cards import DECK, JACK, NO_CARD, Cards, kernel, rank_of, size
from smallwits.cribbage.rules.pile import LIMIT, Pile, lay, pack, peg_points, playable
from smallwits.cribbage.rules.show import show_points
from smallwits.streams import below, split

GOAL, SKUNK, DOUBLE_SKUNK = 121, 90, 60
MAX_EVENTS = 32
DEALING, THROWING, PEGGING, OVER = range(4)


class Event(IntEnum):
    HEELS = 0
    CARD = 1
    SAID_GO = 2
    LAST_CARD = 3
    HAND = 4
    CRIB = 5


EVENT = np.dtype([(name, np.int64) for name in ("kind", "seat", "points", "cards", "total")])
"""`cards` is the packed pile after a CARD, and the mask of a HAND or CRIB."""

TABLE = np.dtype(
    [
        ("deck_key", np.uint64),
        ("luck_key", np.uint64),
        *((name, np.int64) for name in ("phase", "deals", "decisions", "dealer", "turn", "cut")),
        *((name, np.int64) for name in ("pile", "total", "played", "last_seat", "event_count")),
        *((name, np.int64, 2) for name in ("score", "hand", "kept", "thrown", "said_go")),
        ("events", EVENT, MAX_EVENTS),
    ]
)
Table: TypeAlias = Any
"""One TABLE record: everything, hidden or not. `events` are those of the current deal."""


class Seen(NamedTuple):
    """All that the player to decide may know. A policy gets this and never the table."""

    hand: Cards
    kept: Cards
    thrown: Cards
    cut: int
    dealer: bool
    score: int
    opponent_score: int
    pile: Pile
    played: int
    """This deal's cards so far, packed like a pile."""
    opponent_played: Cards
    opponent_passed: bool
    """The opponent can add nothing to this count."""
    luck: int
    """Random bits to break ties with, from a stream that has nothing to do with the deck."""


def new_table() -> Table:
    return np.zeros(1, TABLE).view(np.recarray)[0]


@kernel
def start_game(table: Table, deck_key: int, luck_key: int) -> None:
    table.deck_key, table.luck_key = deck_key, luck_key
    table.phase, table.deals, table.decisions = DEALING, 0, 0
    table.score[0] = table.score[1] = 0


@kernel
def deal(table: Table, seat: int, given: Cards) -> None:
    """Starts the next deal. `given` is 0, or cards that `seat` must get."""
    key = split(table.deck_key, table.deals)
    table.dealer = table.deals % 2
    table.hand[seat], table.hand[1 - seat] = given, 0
    used, count, attempt = given, size(given), 0
    while count < 13:
        card = below(key, attempt, DECK)
        attempt += 1
        if not used >> card & 1:
            used |= 1 << card
            if count < 12:
                table.hand[seat if count < 6 else 1 - seat] |= 1 << card
            table.cut, count = card, count + 1
    table.kept[0] = table.kept[1] = table.thrown[0] = table.thrown[1] = 0
    _new_count(table)
    table.deals += 1
    table.played = table.event_count = 0
    table.phase, table.turn = THROWING, 1 - table.dealer


@kernel
def look(table: Table) -> Seen:
    me, other = table.turn, 1 - table.turn
    return Seen(
        table.hand[me],
        table.kept[me],
        table.thrown[me],
        table.cut if table.phase == PEGGING else NO_CARD,
        me == table.dealer,
        table.score[me],
        table.score[other],
        Pile(table.pile, table.total),
        table.played,
        table.kept[other] & ~table.hand[other],
        table.total > 0 and table.last_seat == me,
        below(table.luck_key, table.decisions, 2**53),
    )


@kernel
def keep(table: Table, cards: Cards) -> None:
    """The player to decide keeps these four of their cards."""
    seat = table.turn
    table.thrown[seat] = table.hand[seat] & ~cards
    table.hand[seat] = table.kept[seat] = cards
    table.decisions += 1
    table.turn = 1 - seat
    if seat == table.dealer:
        table.phase = PEGGING
        if rank_of(table.cut) == JACK:
            _score(table, Event.HEELS, seat, 2, 0)


@kernel
def peg(table: Table, card: int) -> None:
    """The player to decide lays this legal card. Play then runs on to the next decision."""
    seat, other = table.turn, 1 - table.turn
    pile = lay(Pile(table.pile, table.total), card)
    table.hand[seat] &= ~(1 << card)
    table.pile, table.total = pile
    table.played, table.last_seat = pack(table.played, card), seat
    table.decisions += 1
    _score(table, Event.CARD, seat, peg_points(pile), pile.cards)

    if playable(table.hand[other], pile.total):
        table.turn = other
        return
    if pile.total < LIMIT and table.hand[other] and not table.said_go[other]:
        table.said_go[other] = 1
        _score(table, Event.SAID_GO, other, 0, 0)
    if playable(table.hand[seat], pile.total):
        return
    if pile.total < LIMIT:
        _score(table, Event.LAST_CARD, seat, 1, 0)
    _new_count(table)
    if table.hand[other]:
        table.turn = other
    elif not table.hand[seat]:
        _show(table)


@kernel
def stake(loser: int) -> int:
    """The match points that change hands, by the loser's score."""
    return 3 if loser <= DOUBLE_SKUNK else 2 if loser <= SKUNK else 1


@kernel
def match_points(table: Table) -> int:
    """What a finished game is worth to seat 0."""
    worth = stake(min(table.score[0], table.score[1]))
    return worth if table.score[0] >= GOAL else -worth


@kernel
def _new_count(table: Table) -> None:
    table.pile = table.total = table.said_go[0] = table.said_go[1] = 0


@kernel
def _show(table: Table) -> None:
    dealer, crib = table.dealer, table.thrown[0] | table.thrown[1]
    for seat in (1 - dealer, dealer):
        hand = table.kept[seat]
        _score(table, Event.HAND, seat, show_points(hand, table.cut, False), hand)
    _score(table, Event.CRIB, dealer, show_points(crib, table.cut, True), crib)
    if table.phase != OVER:
        table.phase = DEALING


@kernel
def _score(table: Table, kind: Event, seat: int, points: int, cards: int) -> None:
    """Nothing counts once somebody has reached the goal."""
    if table.phase == OVER:
        return
    event = table.events[table.event_count]
    event.kind, event.seat, event.points = kind.value, seat, points
    event.cards, event.total = cards, table.total
    table.event_count += 1
    table.score[seat] += points
    if table.score[seat] >= GOAL:
        table.phase = OVER

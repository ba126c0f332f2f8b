"""The rules of a game to 121, as a state machine that advances one decision at a time.

Matches, the terminal and the browser all use these functions. Seat 0 deals first, then seat 1.
"""

import numpy as np

from smallwits.cribbage.rules.cards import DECK, JACK, NO_CARD, Cards, rank_of, size
from smallwits.cribbage.rules.compiled import Struct, array, dtype_of, kernel
from smallwits.cribbage.rules.events import Event, EventKind
from smallwits.cribbage.rules.observations import Observation
from smallwits.cribbage.rules.pile import LIMIT, Pile, lay, pack, peg_points, playable
from smallwits.cribbage.rules.show import show_points
from smallwits.runtime.streams import below, split

GOAL, SKUNK, DOUBLE_SKUNK = 121, 90, 60
MAX_EVENTS = 32
DEALING, THROWING, PEGGING, OVER = range(4)


class State(Struct):
    """The full state of one game, hidden cards included. Arrays of length 2 are indexed by seat."""

    deck_key: np.uint64
    luck_key: np.uint64
    phase: int
    deals: int
    decisions: int
    dealer: int
    turn: int
    cut: int
    pile: int
    total: int
    played: int
    last_seat: int
    event_count: int
    score = array(np.int64, 2)
    hand = array(np.int64, 2)
    kept = array(np.int64, 2)
    thrown = array(np.int64, 2)
    said_go = array(np.int64, 2)
    events = array(dtype_of(Event), MAX_EVENTS)
    """The log of the current deal. Only the first `event_count` entries are valid."""


@kernel
def start_game(state: State, deck_key: np.uint64, luck_key: np.uint64) -> None:
    state.deck_key, state.luck_key = deck_key, luck_key
    state.phase, state.deals, state.decisions = DEALING, 0, 0
    state.score[0] = state.score[1] = 0


@kernel
def deal(state: State, seat: int, given: Cards) -> None:
    """Starts the next deal. `seat` is dealt the cards in `given`, which may be empty (0)."""
    key = split(state.deck_key, state.deals)
    state.dealer = state.deals % 2
    state.hand[seat], state.hand[1 - seat] = given, 0
    used, count, attempt = given, size(given), 0
    while count < 13:
        card = below(key, attempt, DECK)
        attempt += 1
        if not used >> card & 1:
            used |= 1 << card
            if count < 12:
                state.hand[seat if count < 6 else 1 - seat] |= 1 << card
            state.cut, count = card, count + 1
    state.kept[0] = state.kept[1] = state.thrown[0] = state.thrown[1] = 0
    _new_count(state)
    state.deals += 1
    state.played = state.event_count = 0
    state.phase, state.turn = THROWING, 1 - state.dealer


@kernel
def observe(state: State) -> Observation:
    me, other = state.turn, 1 - state.turn
    return Observation(
        hand=state.hand[me],
        kept=state.kept[me],
        thrown=state.thrown[me],
        cut=state.cut if state.phase == PEGGING else NO_CARD,
        dealer=me == state.dealer,
        score=state.score[me],
        opponent_score=state.score[other],
        pile=Pile(state.pile, state.total),
        played=state.played,
        opponent_played=state.kept[other] & ~state.hand[other],
        opponent_passed=state.total > 0 and state.last_seat == me,
        luck=below(state.luck_key, state.decisions, 2**53),
    )


@kernel
def keep(state: State, cards: Cards) -> None:
    """The player to move keeps these four cards, and throws the other two to the crib."""
    seat = state.turn
    state.thrown[seat] = state.hand[seat] & ~cards
    state.hand[seat] = state.kept[seat] = cards
    state.decisions += 1
    state.turn = 1 - seat
    if seat == state.dealer:
        state.phase = PEGGING
        if rank_of(state.cut) == JACK:
            _score(state, EventKind.HEELS, seat, 2, 0)


@kernel
def peg(state: State, card: int) -> None:
    """The player to move lays this card, which must be legal.

    It also scores all that follows without a decision: a go, the last card, the hands and crib.
    """
    lay_card(state, card)
    if not (state.hand[0] or state.hand[1]):
        _show(state)


@kernel
def lay_card(state: State, card: int) -> None:
    seat = state.turn
    pile = lay(Pile(state.pile, state.total), card)
    state.hand[seat] &= ~(1 << card)
    state.pile, state.total = pile
    state.played, state.last_seat = pack(state.played, card), seat
    state.decisions += 1
    _score(state, EventKind.CARD, seat, peg_points(pile), pile.cards)
    end_turn(state)


@kernel
def end_turn(state: State) -> None:
    """After a card, it scores any go, and finds who lays the next."""
    seat, other, total = state.turn, 1 - state.turn, state.total
    if playable(state.hand[other], total):
        state.turn = other
        return
    if total < LIMIT and state.hand[other] and not state.said_go[other]:
        state.said_go[other] = 1
        _score(state, EventKind.SAID_GO, other, 0, 0)
    if playable(state.hand[seat], total):
        return
    if total < LIMIT:
        _score(state, EventKind.LAST_CARD, seat, 1, 0)
    _new_count(state)
    if state.hand[other]:
        state.turn = other


@kernel
def stake(loser: int) -> int:
    """The match points that the winner gets, given the loser's score."""
    return 3 if loser <= DOUBLE_SKUNK else 2 if loser <= SKUNK else 1


@kernel
def match_points(state: State) -> int:
    """The match points of a finished game for seat 0, negative if it lost."""
    points = stake(min(state.score[0], state.score[1]))
    return points if state.score[0] >= GOAL else -points


@kernel
def _new_count(state: State) -> None:
    state.pile = state.total = state.said_go[0] = state.said_go[1] = 0


@kernel
def _show(state: State) -> None:
    dealer, crib = state.dealer, state.thrown[0] | state.thrown[1]
    for seat in (1 - dealer, dealer):
        hand = state.kept[seat]
        _score(state, EventKind.HAND, seat, show_points(hand, state.cut, False), hand)
    _score(state, EventKind.CRIB, dealer, show_points(crib, state.cut, True), crib)
    if state.phase != OVER:
        state.phase = DEALING


@kernel
def _score(state: State, kind: EventKind, seat: int, points: int, cards: int) -> None:
    """Logs an event and adds its points, unless a player has already won."""
    if state.phase == OVER:
        return
    event = state.events[state.event_count]
    event.kind, event.seat, event.points = kind.value, seat, points
    event.cards, event.total = cards, state.total
    state.event_count += 1
    state.score[seat] += points
    if state.score[seat] >= GOAL:
        state.phase = OVER

"""Leduc hold'em (Southey et al., 2005), numbered as in OpenSpiel.

The deck is two each of J, Q and K. Each player antes 1 and gets a card. A round of betting comes
before the public card, and another after it. A pair with that card wins, and otherwise the higher.
"""

from smallwits.core.plain_game import Integers, PlainGame

FOLD, CALL, RAISE = range(3)
NONE = -1
BETS, MOST_RAISES = (2, 4), 2
PUBLIC = 6
"""A state is X's card, O's, four places for moves, the public card, and four more places."""


class Leduc(PlainGame):
    num_moves = 3
    move_names = "fold", "call", "raise"

    def initial(self) -> Integers:
        return (NONE,) * 11

    def player(self, state: Integers) -> int:
        moves = _current_round(state)
        if state[1] == NONE or (state[PUBLIC] == NONE and _is_called(moves)):
            return 0
        return -1 if len(moves) % 2 else 1

    def chance(self, state: Integers) -> dict[int, float]:
        cards = [card for card in range(6) if card not in state[:2]]
        return dict.fromkeys(cards, 1 / len(cards))

    def legal_moves(self, state: Integers) -> list[int]:
        moves = _current_round(state)
        if FOLD in moves or _is_called(moves):
            return []
        if RAISE not in moves:
            return [CALL, RAISE]
        return [FOLD, CALL, RAISE] if moves.count(RAISE) < MOST_RAISES else [FOLD, CALL]

    def step(self, state: Integers, move: int) -> Integers:
        start = PUBLIC if _is_called(_moves(state[2:PUBLIC])) else 0
        place = state.index(NONE, start)
        return (*state[:place], move, *state[place + 1 :])

    def outcome(self, state: Integers) -> int:
        first, second = state[2:PUBLIC].count(RAISE), state[PUBLIC + 1 :].count(RAISE)
        stake = 1 + first * BETS[0] + second * BETS[1]
        if FOLD in _current_round(state):  # The player to move wins all but the unanswered raise.
            return self.player(state) * (stake - BETS[state[PUBLIC] != NONE])
        x, o = ((card // 2 == state[PUBLIC] // 2, card // 2) for card in state[:2])
        return stake * ((x > o) - (x < o))

    def observe(self, state: Integers) -> Integers:
        return state[0 if self.player(state) > 0 else 1], *state[2:]

    def render(self, observation: Integers) -> str:
        own, public = observation[0], observation[PUBLIC - 1]
        first, second = (
            [self.move_names[move] for move in _moves(places)]
            for places in (observation[1 : PUBLIC - 1], observation[PUBLIC:])
        )
        events = first if public == NONE else [*first, f"{_name(public)} turned up", *second]
        return f"holding {_name(own)}" + (f" after {', '.join(events)}" if events else "")


def _moves(places: Integers) -> list[int]:
    return [move for move in places if move != NONE]


def _current_round(state: Integers) -> list[int]:
    return _moves(state[2:PUBLIC] if state[PUBLIC] == NONE else state[PUBLIC + 1 :])


def _is_called(moves: list[int]) -> bool:
    return len(moves) > 1 and moves[-1] == CALL


def _name(card: int) -> str:
    return "JQK"[card // 2] + "sh"[card % 2]

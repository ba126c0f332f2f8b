"""Kuhn poker: three cards, an ante of 1, and one bet of 1. It is numbered as in OpenSpiel."""

from smallwits.core.plain_game import Integers, PlainGame

PASS, BET = range(2)
NONE = -1


class Kuhn(PlainGame):
    """A state is X's card, O's card, and then up to three moves."""

    num_moves = 2
    move_names = "pass", "bet"

    def initial(self) -> Integers:
        return (NONE,) * 5

    def player(self, state: Integers) -> int:
        return 0 if state[1] == NONE else -1 if state.count(NONE) == 2 else 1

    def chance(self, state: Integers) -> dict[int, float]:
        cards = [card for card in range(3) if card != state[0]]
        return dict.fromkeys(cards, 1 / len(cards))

    def legal_moves(self, state: Integers) -> list[int]:
        goes_on = state[3] == NONE or state[2:] == (PASS, BET, NONE)
        return [PASS, BET] if goes_on else []

    def step(self, state: Integers, move: int) -> Integers:
        place = state.index(NONE)
        return (*state[:place], move, *state[place + 1 :])

    def outcome(self, state: Integers) -> int:
        x_card, o_card, *moves = state
        if moves.count(BET) == 1:  # The other player folded.
            return 1 if moves[0] == BET else -1
        return (2 if BET in moves else 1) * (1 if x_card > o_card else -1)

    def observe(self, state: Integers) -> Integers:
        return state[0 if self.player(state) > 0 else 1], *state[2:4]

    def render(self, observation: Integers) -> str:
        card, *moves = observation
        so_far = ", ".join(self.move_names[move] for move in moves if move != NONE)
        return f"holding {'JQK'[card]}" + (f" after {so_far}" if so_far else "")

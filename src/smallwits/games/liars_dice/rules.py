"""Liar's Dice with one die each, numbered as in OpenSpiel.

A bid claims that at least so many of the two dice show a face, and the highest face is wild. Each
bid must be higher than the last, until one player calls "liar" and wins if the bid was false.
"""

from typing import Annotated

from pydantic import Field

from smallwits.core.plain_game import Integers, PlainGame

NONE = -1


class LiarsDice(PlainGame):
    """A state is X's die, O's die, and then a 1 for each move that has been made, else a 0."""

    def __init__(self, sides: Annotated[int, Field(ge=2, le=20)] = 6) -> None:
        self.sides, self.num_moves = sides, 2 * sides + 1
        bids = (f"{count}x{face + 1}" for count in (1, 2) for face in range(sides))
        self.move_names = *bids, "liar"

    def initial(self) -> Integers:
        return NONE, NONE, *[0] * self.num_moves

    def player(self, state: Integers) -> int:
        return 0 if state[1] == NONE else -1 if sum(state[2:]) % 2 else 1

    def chance(self, state: Integers) -> dict[int, float]:
        return dict.fromkeys(range(self.sides), 1 / self.sides)

    def legal_moves(self, state: Integers) -> range:
        if 1 not in (made := state[2:]):
            return range(self.num_moves - 1)
        return range(_latest(made) + 1, self.num_moves)

    def step(self, state: Integers, move: int) -> Integers:
        if state[1] == NONE:
            return (move, *state[1:]) if state[0] == NONE else (state[0], move, *state[2:])
        return (*state[: 2 + move], 1, *state[3 + move :])

    def outcome(self, state: Integers) -> int:
        extra, face = divmod(_latest(state[2:-1]), self.sides)
        showing = (state[0] in (face, self.sides - 1)) + (state[1] in (face, self.sides - 1))
        bidder = self.player(state)
        return bidder if showing > extra else -bidder

    def observe(self, state: Integers) -> Integers:
        return state[0 if self.player(state) > 0 else 1], *state[2:-1]

    def render(self, observation: Integers) -> str:
        die, *made = observation
        bids = ", ".join(
            name for name, is_made in zip(self.move_names, made, strict=False) if is_made
        )
        return f"holding {die + 1}" + (f" after {bids}" if bids else "")


def _latest(made: Integers) -> int:
    return len(made) - 1 - made[::-1].index(1)

"""The ways in which a game may differ from a board game, which decide the methods that suit it."""

from typing import NamedTuple


class Traits(NamedTuple):
    """A *board game* has none of these. Any other is called *extensive*, for its extensive form."""

    chance: bool = False
    hidden: bool = False
    """The player to move cannot see all of the state."""
    payoffs: bool = False
    """A result may be other than +1, 0 or -1."""
    cycles: bool = False
    """A position can repeat."""

    @property
    def is_board(self) -> bool:
        return not any(self)

    def beyond(self, allowed: "Traits") -> str:
        """Those that `allowed` lacks, as in "chance and hidden information". Empty if none."""
        has = [words for words, mine, ok in zip(WORDS, self, allowed, strict=True) if mine > ok]
        return " and ".join(has[:2])


WORDS = "chance", "hidden information", "pay-offs other than 1, 0 and -1", "positions that repeat"
BOARD, ANY_GAME = Traits(), Traits(chance=True, hidden=True, payoffs=True, cycles=True)
NOTHING_HIDDEN = ANY_GAME._replace(hidden=False)
LONGEST = 1000
"""In training, a game that could go on for ever is drawn after this many moves, chance's too."""

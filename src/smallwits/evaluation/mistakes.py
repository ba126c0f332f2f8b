"""An agent's mistakes, in batches: where each is made, and with which move."""

from typing import NamedTuple, Self

import torch
from torch import Tensor

from smallwits.core.game import FORFEIT, State
from smallwits.core.solver import WIN


class Mistakes(NamedTuple):
    """Positions in which the agent makes a mistake. Each field has one entry per position."""

    states: State
    move_numbers: Tensor
    """The earliest move of a game at which the position can arise. The opening move is 1."""
    reachable: Tensor
    """Whether some opponent can lead the agent, as it really plays, into the position."""
    scores: Tensor
    """[positions, moves]: the solver's. Only their signs need be right."""
    moves: Tensor
    """The worst of the agent's best moves, or FORFEIT if it gave none."""

    @classmethod
    def among(
        cls, states: State, move_numbers: Tensor, reachable: Tensor, scores: Tensor, best: Tensor
    ) -> Self:
        """Keeps the positions in which one of the moves that `best` marks is a mistake."""
        wrong = errors(scores, best)[0]
        scores, best = scores[wrong], best[wrong]
        moves = scores.where(best, torch.inf).argmin(1).where(best.any(1), FORFEIT)
        return cls(states[wrong], move_numbers[wrong], reachable[wrong], scores, moves)

    def select(self, rows: Tensor) -> "Mistakes":
        return Mistakes(*(part[rows] for part in self))

    def joined(self, other: "Mistakes") -> "Mistakes":
        return Mistakes(*map(torch.cat, zip(self, other, strict=True)))


def errors(scores: Tensor, best: Tensor) -> tuple[Tensor, Tensor]:
    """Two [positions] masks: where a best move is a mistake, and where one misses an immediate win.

    `scores` is the solver's, and `best` marks the agent's best moves. Both are [positions, moves].
    To give no move, and so forfeit the game, is always a mistake.
    """
    offered, taken = scores.amax(1), scores.where(best, torch.inf).amin(1)
    is_mistaken = (taken.sign() < offered.sign()) | taken.isposinf()
    return is_mistaken, (offered == WIN - 1) & (taken < offered)

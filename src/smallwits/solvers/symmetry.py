"""A game's symmetry group, which lets a table store one position for each set of equivalents."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from smallwits.core.game import Game, State
from smallwits.core.origin import is_built_in
from smallwits.runtime.jit import jit


class BrokenSymmetryError(Exception):
    """A symmetry that held in the sampled positions fails in another position."""


@dataclass(frozen=True)
class Symmetry:
    """A game's symmetry group, numbered as in `Game.symmetries`. `len` counts its members."""

    game: Game
    moves: Tensor
    """[symmetries, moves]: the map of the moves, as `Game.symmetries` gives it."""
    relative: Tensor
    """[symmetries, symmetries]: applying j and then `relative[j, i]` is the same as applying i."""
    identity: int = 0
    """The number of the symmetry that changes nothing."""

    @classmethod
    def none(cls, game: Game) -> Self:
        """The group that holds only the identity."""
        moves = torch.arange(game.num_moves, device="cpu")[None]
        return cls(game, moves, moves.new_zeros(1, 1))

    @classmethod
    def of(cls, game: Game, states: State) -> Self:
        """The game's symmetries if, in these states, they are valid and form a group; else none."""
        once, moves = game.symmetries(states)
        twice = game.symmetries(once.flatten(0, 1))[0].unflatten(0, once.shape[:2])
        # same[j, k, i] is True if applying j and then k is the same as applying i.
        same = (twice[:, :, :, None] == once[:, None, None]).all(4).all(0)
        is_identity = (once == states[:, None]).all(2).all(0)
        opening = game.initial(1, "cpu")
        if (
            same.any(1).all()
            and is_identity.any()
            and (game.symmetries(opening)[0] == opening).all()
            and wrong_symmetry(game, states) is None
        ):
            relative, identity = same.byte().argmax(1), int(is_identity.nonzero()[0])
            return cls(game, moves.long().contiguous(), relative, identity)
        return cls.none(game)

    def __len__(self) -> int:
        return len(self.moves)

    def check(self, states: State) -> None:
        """Raises BrokenSymmetryError if a symmetry of a user's game fails in one of the states."""
        if len(self) == 1 or is_built_in(self.game):
            return
        if wrong_symmetry(self.game, states) is not None:
            raise BrokenSymmetryError

    def equivalents(self, state: State) -> State:
        """[batch, symmetries, width]: each position under each symmetry."""
        return self.game.symmetries(state)[0] if len(self) > 1 else state[:, None]

    def representative(self, state: State) -> tuple[State, Tensor]:
        """Each position's lexicographically smallest equivalent, and the symmetry that gives it.

        `Game.canonical` picks the greatest instead. Checkpoints depend on both choices, so neither
        can replace the other.
        """
        smallest, which = _smallest(self.equivalents(state).contiguous().numpy())
        return torch.from_numpy(smallest), torch.from_numpy(which)


def first_alike(equivalents: State) -> Tensor:
    """[batch, symmetries]: for each symmetry, the first one that gives the same position.

    It differs from the symmetry's own number only in a position that is itself symmetric.
    """
    return torch.from_numpy(_first_alike(equivalents.contiguous().numpy()))


def wrong_symmetry(game: Game, states: State) -> int | None:
    """The first symmetry that does not preserve the rules in these states, if there is one."""
    (equivalents, moves), legal = game.symmetries(states), game.legal_moves(states)
    rows, made = legal.nonzero().T
    after = game.step(states[rows], made)
    equivalents_after, over = game.symmetries(after)[0], game.finished(after)
    players, outcomes = game.player(states), game.outcome(after)
    for index, originals in enumerate(moves):
        mapped = equivalents[:, index].contiguous()
        mapped_after = equivalents_after[:, index].contiguous()
        if not (
            torch.equal(game.player(mapped), players)
            and torch.equal(game.legal_moves(mapped), legal[:, originals])
            and torch.equal(game.step(mapped[rows], originals.argsort()[made]), mapped_after)
            and torch.equal(game.finished(mapped_after), over)
            and (not over.any() or torch.equal(game.outcome(mapped_after[over]), outcomes[over]))
        ):
            return index
    return None


@jit(nogil=True, inline="always")
def _compare(equivalents: NDArray[np.integer], row: int, one: int, other: int) -> int:
    """Compares two equivalents of one position lexicographically, giving -1, 0 or +1."""
    for column in range(equivalents.shape[2]):
        if equivalents[row, one, column] != equivalents[row, other, column]:
            return -1 if equivalents[row, one, column] < equivalents[row, other, column] else 1
    return 0


@jit(nogil=True)
def _smallest(equivalents: NDArray[np.integer]) -> tuple[NDArray[np.integer], NDArray[np.int64]]:
    batch, count, width = equivalents.shape
    smallest, which = np.empty((batch, width), equivalents.dtype), np.zeros(batch, np.int64)
    for row in range(batch):
        for symmetry in range(1, count):
            if _compare(equivalents, row, symmetry, which[row]) < 0:
                which[row] = symmetry
        for column in range(width):
            smallest[row, column] = equivalents[row, which[row], column]
    return smallest, which


@jit(nogil=True)
def _first_alike(equivalents: NDArray[np.integer]) -> NDArray[np.int64]:
    first = np.zeros(equivalents.shape[:2], np.int64)
    for row in range(equivalents.shape[0]):
        for symmetry in range(equivalents.shape[1]):
            while _compare(equivalents, row, symmetry, first[row, symmetry]):
                first[row, symmetry] += 1
    return first

"""The Encoding seam."""

from abc import ABC, abstractmethod

import torch
from torch import Tensor

from smallwits.core.game import Game, State


class BaseEncoding:
    """Whatever turns a game's decisions into a network's input. Board games have `Encoding`."""

    @property
    def width(self) -> int:
        """How many numbers the network gets."""
        raise NotImplementedError


class Encoding(BaseEncoding, ABC):
    """Turns a board's cells into a network's input.

    With `mover_view` the player to move is always shown as X, so the network's value is that
    player's. With `symmetry` every image of a position is shown as the same one.
    """

    def __init__(self, game: Game, mover_view: bool = False, symmetry: bool = False) -> None:
        self.game = game
        self.mover_view = mover_view
        self.symmetry = symmetry

    @abstractmethod
    def features(self, cells: Tensor) -> Tensor:
        """[batch, cells] of +1, -1 and 0 -> [batch, width] floats."""

    def __call__(self, state: State) -> Tensor:
        shown = self.game.canonical(state)[0] if self.symmetry else state
        return self.features(self.game.cells(shown) * self.side(state)[:, None])

    def side(self, state: State) -> Tensor:
        """From whose side the position is shown: [batch], +1 for X and -1 for O."""
        player = self.game.player(state).float()
        return player if self.mover_view else torch.ones_like(player)

    def shown_moves(self, state: State) -> Tensor:
        """[batch, moves]: the real move behind each move of the position as it is shown."""
        if self.symmetry:
            return self.game.canonical(state)[1]
        return torch.arange(self.game.num_moves, device=state.device).expand(len(state), -1)

    def to_shown(self, per_move: Tensor, state: State) -> Tensor:
        """[batch, moves], reordered from the real moves to those of the position as shown."""
        return per_move.gather(1, self.shown_moves(state))

    def from_shown(self, per_move: Tensor, state: State) -> Tensor:
        """The inverse of `to_shown`."""
        return per_move.scatter(1, self.shown_moves(state), per_move)

    @property
    def width(self) -> int:
        return self(self.game.initial(1, "cpu")).shape[1]

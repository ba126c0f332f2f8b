"""The interface that turns positions into a network's input."""

from abc import ABC, abstractmethod

import torch
from torch import Tensor

from smallwits.core.game import Game, State


class BaseEncoding:
    """The base of every encoding, including cribbage's. Board games use `Encoding`."""

    @property
    def width(self) -> int:
        """The number of input features."""
        raise NotImplementedError


class Encoding(BaseEncoding, ABC):
    """Turns a board's cells into a network's input.

    The position *shown* to the network may differ from the real one in two ways. With `mover_view`
    the marks are swapped on O's turn, so that the network always plays X. With `symmetry` the board
    is rotated or reflected into its canonical form, so that symmetric positions give one input.
    """

    def __init__(self, game: Game, mover_view: bool = False, symmetry: bool = False) -> None:
        self.game = game
        self.mover_view = mover_view
        self.symmetry = symmetry

    @abstractmethod
    def features(self, cells: Tensor) -> Tensor:
        """Turn [batch, cells] of +1 (X), -1 (O) and 0 (empty) into [batch, width] floats."""

    def __call__(self, state: State) -> Tensor:
        shown = self.game.canonical(state)[0] if self.symmetry else state
        return self.features(self.game.cells(shown) * self.side(state)[:, None])

    def side(self, state: State) -> Tensor:
        """[batch]: the player from whose side the position is shown, +1 for X and -1 for O.

        Multiply the network's value by this sign to get the value for X.
        """
        player = self.game.player(state).float()
        if self.game.traits.chance:
            player = player.where(player != 0, 1)
        return player if self.mover_view else torch.ones_like(player)

    def shown_moves(self, state: State) -> Tensor:
        """[batch, moves]: for each move on the shown board, the same move on the real board."""
        if self.symmetry:
            return self.game.canonical(state)[1]
        return torch.arange(self.game.num_moves, device=state.device).expand(len(state), -1)

    def to_shown(self, per_move: Tensor, state: State) -> Tensor:
        """Reorder [batch, moves] from the real board's moves to the shown board's."""
        return per_move.gather(1, self.shown_moves(state))

    def from_shown(self, per_move: Tensor, state: State) -> Tensor:
        """Reorder [batch, moves] from the shown board's moves to the real board's."""
        return per_move.scatter(1, self.shown_moves(state), per_move)

    @property
    def width(self) -> int:
        return self(self.game.initial(1, "cpu")).shape[1]

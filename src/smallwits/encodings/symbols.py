"""A board as one small whole number per cell, which is the input of an n-tuple network."""

import torch
from torch import Tensor

from smallwits.core.encoding import Encoding
from smallwits.core.game import Game, State, boards
from smallwits.core.symbolic import Symbolic
from smallwits.solvers.soundness import random_games

SAMPLE_GAMES = 200


class Symbols(Encoding, Symbolic):
    """A number per cell: O is 0, empty is 1 and X is 2. Then 1 if O is to move, or else 0."""

    symbols = 3

    def __init__(self, game: Game) -> None:
        super().__init__(game)

    def features(self, cells: Tensor) -> Tensor:
        return cells.sign() + 1

    def digits(self, state: State) -> Tensor:
        """[cells, batch]: each cell's symbol."""
        return self.features(self.game.cells(state)).T

    def __call__(self, state: State) -> Tensor:
        return torch.cat([self.digits(state), self.game.player(state)[None] < 0]).float().T

    def grid(self) -> tuple[int, int]:
        _, rows, columns = boards(self.game, self.game.initial(1, "cpu")).shape
        return rows, columns

    def cell_permutations(self) -> Tensor:
        """[symmetries, cells]: how each symmetry reorders the cells, inferred from random games.

        A symmetry takes cell i from cell j if the two have the same contents in every position
        seen.
        """
        game = self.game
        states = torch.cat([*random_games(game, SAMPLE_GAMES)])
        cells = game.cells(states).T
        found = [torch.arange(len(cells))]
        for transformed in game.symmetries(states)[0].unbind(1):
            moved = game.cells(transformed).T
            # Cells get the same label if their contents agree in all the samples.
            labels = torch.cat([cells, moved]).unique(dim=0, return_inverse=True)[1]
            same = labels[len(cells) :, None] == labels[: len(cells)]
            if same.any(1).all() and not moved.equal(cells):
                found.append(same.byte().argmax(1))
        return torch.stack(found)

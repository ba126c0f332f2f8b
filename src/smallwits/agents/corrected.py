"""A self-taught n-tuple network, a second one that corrects it, and any exceptions to both."""

import torch
from torch import Tensor
from torch.nn.functional import one_hot

from smallwits.agents.afterstate import AfterstateAgent
from smallwits.agents.ntuple import NTupleAgent
from smallwits.agents.positions import Positions
from smallwits.core.game import State
from smallwits.encodings import Symbols
from smallwits.models import NTupleNetwork
from smallwits.solvers.index import ABSENT, Index
from smallwits.solvers.symmetry import Symmetry


class CorrectedAgent(NTupleAgent):
    """Its `scores` are the networks' alone. An exception overrules them."""

    def __init__(self, base: AfterstateAgent, patch: NTupleNetwork, symmetry: Symmetry) -> None:
        super().__init__(base.game, base.encoding, base.network, True, base.device)
        self.positions = Positions(self.encoding)
        self.patch, self.stones, self.symmetry = patch, Symbols(self.game), symmetry
        self.overrule(self.game.initial(1, "cpu")[:0], torch.empty(0, dtype=torch.long))

    def overrule(self, states: State, moves: Tensor) -> None:
        """From now on it makes these moves, in these canonical positions and in their images."""
        opening = self.game.initial(1, "cpu")
        is_move = torch.isin(moves, torch.arange(self.game.num_moves))
        if states.shape != (*moves.shape, opening.shape[1]) or not is_move.all():
            raise ValueError("the exceptions do not fit the game")
        self.exceptions, self.moves = Index(states), moves
        self.best_name = f"its best move (solver-taught, {len(moves):,} stored exceptions)"

    @torch.no_grad()
    def sums(self, state: State) -> Tensor:
        """[batch]: the value for X, before tanh."""
        return (self.network(self.encoding(state)) + self.patch(self.stones(state)))[:, 0]

    def predict(self, state: State) -> Tensor:
        return self.sums(state).tanh()

    def as_traceable(self) -> None:
        return None

    def _best(self, state: State) -> Tensor:
        """Chosen in the canonical image, so that even a tie is broken alike in every image."""
        least, image = self.symmetry.representative(state)
        moves, found = super()._best(least).byte().argmax(1), self.exceptions.find(least)
        moves[found != ABSENT] = self.moves[found[found != ABSENT]]
        return one_hot(self.symmetry.moves[image, moves], self.game.num_moves).bool()

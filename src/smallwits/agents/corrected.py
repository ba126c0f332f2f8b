"""The agent of `learner=correction`: a self-play network whose mistakes a solver has patched."""

import torch
from torch import Tensor
from torch.nn.functional import one_hot

from smallwits.agents.afterstate import AfterstateAgent
from smallwits.agents.ntuple import NTupleAgent
from smallwits.agents.positions import EncodedPositions
from smallwits.core.game import State
from smallwits.encodings import Symbols
from smallwits.models import NTupleNetwork
from smallwits.solvers.index import ABSENT, Index
from smallwits.solvers.simulator import Simulator
from smallwits.solvers.symmetry import Symmetry


class CorrectedAgent(NTupleAgent):
    """An n-tuple network from self-play, plus a second one, the *patch*, that corrects it.

    Where the two together still choose wrongly, a stored move, an *exception*, overrules them.
    `scores` gives only the networks' values, so it ignores the exceptions.
    """

    def __init__(self, base: AfterstateAgent, patch: NTupleNetwork, symmetry: Symmetry) -> None:
        super().__init__(base.game, base.encoding, base.network, True, base.device)
        self.positions = EncodedPositions(self.encoding, Simulator(self.game))
        self.patch, self.stones, self.symmetry = patch, Symbols(self.game), symmetry
        self.overrule(self.game.initial(1, "cpu")[:0], torch.empty(0, dtype=torch.long))

    def overrule(self, states: State, moves: Tensor) -> None:
        """Replace the stored moves. `states` are canonical, and cover their symmetries too."""
        opening = self.game.initial(1, "cpu")
        is_move = torch.isin(moves, torch.arange(self.game.num_moves))
        if states.shape != (*moves.shape, opening.shape[1]) or not is_move.all():
            raise ValueError("the exceptions do not fit the game")
        self.exceptions, self.moves = Index(states), moves
        self.best_name = f"its best move (solver-taught, {len(moves):,} stored exceptions)"

    @torch.no_grad()
    def sums(self, state: State) -> Tensor:
        """[batch]: the sum of the two networks' outputs, which is the value for X before tanh."""
        return (self.network(self.encoding(state)) + self.patch(self.stones(state)))[:, 0]

    def predict(self, state: State) -> Tensor:
        return self.sums(state).tanh()

    def as_traceable(self) -> None:
        return None

    def _choose(self, state: State) -> Tensor:
        """Choose on one fixed orientation, so that symmetric positions break ties the same way."""
        board, symmetry = self.symmetry.representative(state)
        moves, found = super()._choose(board).byte().argmax(1), self.exceptions.find(board)
        moves[found != ABSENT] = self.moves[found[found != ABSENT]]
        return one_hot(self.symmetry.moves[symmetry, moves], self.game.num_moves).bool()

"""The afterstate agent for an n-tuple network on the CPU.

Unlike a small dense network, an n-tuple network costs in proportion to the number of positions. So
this agent spends a little time to leave out the positions that need no evaluation.
"""

import torch
from torch import Tensor

from smallwits.agents.afterstate import AfterstateAgent, TraceableAgent, afterstate_values
from smallwits.core.agent import Agent, argmax_mask, normalize
from smallwits.core.game import State
from smallwits.runtime.parallel import in_parallel

ROWS_PER_THREAD = 5000


class NTupleAgent(AfterstateAgent):
    """Takes an immediate win if there is one, and never evaluates a finished game."""

    @torch.no_grad()
    def value(self, state: State) -> Tensor:
        rules = self.positions.rules
        going, outcomes = ~rules.finished(state), rules.outcome(state)
        if not going.any():
            return outcomes
        return outcomes.masked_scatter(going, self.predict(state[going]))

    def predict(self, state: State) -> Tensor:
        return self.positions.predict(self.network, state)

    def policy(self, state: State) -> Tensor:
        return normalize(torch.cat([*in_parallel(self._choose, state.split(ROWS_PER_THREAD))]))

    def as_traceable(self) -> Agent | None:
        return _Traceable(self.game, self.encoding, self.network, True, self.device)

    def _choose(self, state: State) -> Tensor:
        """[batch, moves]: True for the winning moves, or if there are none, the best by value."""
        game, legal = self.game, self.game.legal_moves(state)
        rows, moves = legal.nonzero().T
        results = game.outcome(game.step(state[rows], moves)) * game.player(state)[rows]
        best = legal.masked_scatter(legal, results > 0)
        if (no_win := ~best.any(1)).any():
            best[no_win] = argmax_mask(self.scores(state[no_win]), legal[no_win])
        return best


class _Traceable(TraceableAgent):
    def scores(self, state: State) -> Tensor:
        """Add 1 to an immediate win, since a saturated tanh could otherwise tie with it."""
        return super().scores(state) + (afterstate_values(self.game, self.game.outcome, state) > 0)

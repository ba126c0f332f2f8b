"""Choosing a move by an n-tuple network, whose cost is by the row and not by the call."""

import torch
from torch import Tensor

from smallwits.agents.afterstate import AfterstateAgent, TraceableAgent, afterstate_values
from smallwits.core.agent import Agent, argmax_mask, normalize
from smallwits.core.game import State
from smallwits.runtime.parallel import in_parallel

ROWS_PER_THREAD = 5000


class NTupleAgent(AfterstateAgent):
    """On the CPU. It takes a win on the spot, and asks its network only where it must."""

    @torch.no_grad()
    def value(self, state: State) -> Tensor:
        rules = self.positions.rules
        going, outcomes = ~rules.finished(state), rules.outcome(state)
        return (
            outcomes.masked_scatter(going, self.predict(state[going])) if going.any() else outcomes
        )

    def predict(self, state: State) -> Tensor:
        return self.positions.predict(self.network, state)

    def policy(self, state: State) -> Tensor:
        return normalize(torch.cat([*in_parallel(self._best, state.split(ROWS_PER_THREAD))]))

    def as_traceable(self) -> Agent | None:
        return _Traceable(self.game, self.encoding, self.network, True, self.device)

    def _best(self, state: State) -> Tensor:
        game, legal = self.game, self.game.legal_moves(state)
        rows, moves = legal.nonzero().T
        results = game.outcome(game.step(state[rows], moves)) * game.player(state)[rows]
        best = legal.masked_scatter(legal, results > 0)
        if (unwon := ~best.any(1)).any():
            best[unwon] = argmax_mask(self.scores(state[unwon]), legal[unwon])
        return best


class _Traceable(TraceableAgent):
    def scores(self, state: State) -> Tensor:
        """A win on the spot gets 1 more, since tanh may give another move exactly 1."""
        return super().scores(state) + (afterstate_values(self.game, self.game.outcome, state) > 0)

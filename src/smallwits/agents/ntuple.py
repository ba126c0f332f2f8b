"""The afterstate agent for an n-tuple network on the CPU, which works on every core."""

import torch
from torch import Tensor, nn

from smallwits.agents.afterstate import AfterstateAgent, TraceableAgent, afterstate_values
from smallwits.core.agent import Agent, argmax_mask, normalize
from smallwits.core.encoding import Encoding
from smallwits.core.game import State
from smallwits.models.ntuple import NTupleNetwork
from smallwits.runtime.parallel import in_parallel

ROWS_PER_THREAD = 5000


class NTupleAgent(AfterstateAgent):
    """Takes an immediate win if there is one, without evaluating the other moves."""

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


def afterstate_agent(
    encoding: Encoding, network: nn.Module, finished_by_rules: bool, device: str
) -> AfterstateAgent:
    """The agent that plays by a value network: the faster kind for n-tuples, where that applies."""
    is_ntuple = isinstance(network, NTupleNetwork) and finished_by_rules and device == "cpu"
    is_ntuple &= encoding.game.traits.is_board
    kind = NTupleAgent if is_ntuple else AfterstateAgent
    return kind(encoding.game, encoding, network, finished_by_rules, torch.device(device))


class _Traceable(TraceableAgent):
    def scores(self, state: State) -> Tensor:
        """Add 1 to an immediate win, since a saturated tanh could otherwise tie with it."""
        return super().scores(state) + (afterstate_values(self.game, self.game.outcome, state) > 0)

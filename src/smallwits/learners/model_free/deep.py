"""What the learners with a network share: how it meets a position, and how it is stored."""

from dataclasses import dataclass
from typing import Any

from torch import Tensor, nn

from smallwits.agents.move_network import MoveNetworkAgent
from smallwits.core.agent import Agent
from smallwits.core.bounds import Positive
from smallwits.core.encoding import Encoding
from smallwits.core.game import State
from smallwits.learners.model_free.rounds import RoundLearner
from smallwits.optim.descent import Descent, NetworkFactory, OptimizerFactory, fused, stepwise

ILLEGAL = -1e9
"""Finite, so that a probability of 0 times its logarithm is 0."""


@dataclass(kw_only=True, eq=False)
class DeepLearner(RoundLearner):
    encoding: Encoding
    model: NetworkFactory
    optimizer: OptimizerFactory
    has_critic = False
    """Whether the outputs are a policy's logits and then a value."""

    def __post_init__(self) -> None:
        super().__post_init__()
        encoding, outputs = self.encoding, self.game.num_moves + self.has_critic
        self.network = self.model(encoding.width, outputs).to(self.device)
        optimizer = stepwise(self.optimizer(self.network.parameters()))
        self.descent = Descent(self.network, fused(optimizer))
        self._features = self.arena.tabulated(encoding)
        self._columns = self.arena.tabulated(lambda state: encoding.shown_moves(state).argsort(1))

    def outputs(self, network: nn.Module, state: State) -> tuple[Tensor, Tensor]:
        """[batch, moves], with ILLEGAL at those moves; and [batch], the last output."""
        if state.ndim == 1:  # A small game's nodes repeat often, and sort quickly.
            distinct, back = state.unique(return_inverse=True)
            raw = network(self._features(distinct)).index_select(0, back)
        else:
            raw = network(self._features(state))
        legal = self.arena.rules.legal_moves(state)
        return raw.gather(1, self._columns(state)).where(legal, ILLEGAL), raw[:, -1]

    def agent(self) -> Agent:
        return MoveNetworkAgent(self.network, self.encoding, self.device, self.has_critic)

    def describe(self) -> str:
        return f"{super().describe()}; {self.descent.weights:,} weights"

    def state_dict(self) -> dict[str, Any]:
        return super().state_dict() | self.descent.state_dict()

    def load_state_dict(self, state: dict[str, Any]) -> None:
        super().load_state_dict(state)
        self.descent.load_state_dict(state)


@dataclass(kw_only=True, eq=False)
class PolicyLearner(DeepLearner):
    """In training it draws its moves from its policy. Its agent plays the likeliest."""

    max_grad_norm: Positive
    has_critic = True

    def behaviour(self, state: State) -> Tensor:
        logits, legal = self.outputs(self.network, state)[0], self.arena.rules.legal_moves(state)
        return logits.softmax(1).nan_to_num(1) * legal

    def judged(self, state: State, moves: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """[batch] each: those moves' log probabilities, the policy's entropy, and the value."""
        logits, values = self.outputs(self.network, state)
        logs = logits.log_softmax(1)
        return logs.gather(1, moves[:, None])[:, 0], -(logs.exp() * logs).sum(1), values

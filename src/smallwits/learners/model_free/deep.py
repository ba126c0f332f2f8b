"""What DQN, PPO and REINFORCE share: a network with one output for each move."""

from dataclasses import dataclass

from torch import Tensor, nn

from smallwits.agents.move_network import MoveNetworkAgent
from smallwits.core.agent import Agent
from smallwits.core.game import State
from smallwits.learners.model_free.decisions import Decisions
from smallwits.learners.model_free.learner import ModelFreeLearner
from smallwits.learners.network import ILLEGAL, NetworkLearner


@dataclass(kw_only=True, eq=False)
class DeepLearner(ModelFreeLearner, NetworkLearner[Decisions]):
    has_critic = False
    """True if the network gives move logits and then a state value; False if it gives Q values."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self.build_network(self.game.num_moves + 1 if self.has_critic else self.game.num_moves)
        encoding = self.encoding
        self._features = self.simulator.tabulate(encoding, unfinished_only=True)
        self._output_of_move = self.simulator.tabulate(
            lambda state: encoding.shown_moves(state).argsort(1), unfinished_only=True
        )

    def outputs(self, network: nn.Module, state: State) -> tuple[Tensor, Tensor]:
        """Each move's output, [batch, moves], and the last output, [batch].

        Illegal moves get `ILLEGAL`. The last output is the state value, if `has_critic`.
        """
        if self.simulator.graph is not None:
            # A small game's positions repeat often, so evaluate each distinct node once.
            distinct, inverse = state.unique(return_inverse=True)
            raw = network(self._features(distinct)).index_select(0, inverse)
        else:
            raw = network(self._features(state))
        legal = self.simulator.rules.legal_moves(state)
        return raw.gather(1, self._output_of_move(state)).where(legal, ILLEGAL), raw[:, -1]

    def agent(self) -> Agent:
        return MoveNetworkAgent(self.network, self.encoding, self.device, self.has_critic)

    def describe(self) -> str:
        return f"{super().describe()}; {self.descent.weight_count:,} weights"


@dataclass(kw_only=True, eq=False)
class PolicyLearner(DeepLearner):
    """An actor-critic. Training samples moves from the policy; the agent plays the likeliest."""

    has_critic = True

    def behaviour(self, state: State) -> Tensor:
        logits, _ = self.outputs(self.network, state)
        # Replace NaNs, so that a diverged network can finish its games and report its NaN loss.
        return logits.softmax(1).nan_to_num(1) * self.simulator.rules.legal_moves(state)

    def evaluate_actions(self, state: State, moves: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The log probability of `moves`, the policy's entropy and the value: [batch] each."""
        logits, values = self.outputs(self.network, state)
        log_probs = logits.log_softmax(1)
        chosen = log_probs.gather(1, moves[:, None])[:, 0]
        entropy = -(log_probs.exp() * log_probs).sum(1)
        return chosen, entropy, values

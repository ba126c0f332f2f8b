"""AlphaZero (Silver et al., 2018): a network guides a tree search, and learns from its results."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from typing import Annotated, Any

import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from smallwits.agents.searching import SearchAgent
from smallwits.core.agent import Agent
from smallwits.core.bounds import (
    BatchSize,
    NonNegative,
    OpeningMoves,
    Positive,
    Probability,
    Simulations,
)
from smallwits.core.game import State
from smallwits.core.metrics import Metrics, Report
from smallwits.evaluation.openings import random_openings
from smallwits.learners.alphazero.replay_buffer import ReplayBuffer
from smallwits.learners.alphazero.rollout import TargetSettings, play_games
from smallwits.learners.network import NetworkLearner
from smallwits.learners.rounds import Round
from smallwits.optim.precision import MixedPrecision
from smallwits.runtime.memory import require_memory
from smallwits.runtime.seeds import seeded_generator

PLAY_STREAM, LEARN_STREAM = range(2)
"""Mixed into the seed, so that self-play and minibatch sampling get different random numbers."""


@dataclass(kw_only=True, eq=False)
class AlphaZero(NetworkLearner[ReplayBuffer]):
    """Plays a batch of games with search, then trains on samples from a replay buffer.

    The agent, in self-play too, uses a running average of the trained network's weights.
    conf/learner/alphazero.yaml explains each setting.
    """

    player: Callable[..., SearchAgent]
    simulations: Annotated[Simulations, Field(ge=1)]
    opening_moves: OpeningMoves
    td_lambda: Probability
    replay_size: Annotated[int, Field(ge=1, le=20_000_000)]
    replay_ratio: Annotated[float, Field(gt=0, le=1000)]
    batch_size: BatchSize
    prior_power: NonNegative = 0.5
    value_scale: NonNegative = 5.0
    trace_cutoff: Positive = 0.25
    replayed_share: Probability = 0.4
    averaged_share: Probability = 0.05
    value_loss_weight: NonNegative = 2.0
    mixed_precision: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        self.build_network(outputs=self.game.num_moves + 1)
        self._forward = MixedPrecision(self.network) if self.mixed_precision else self.network
        if self.device == "cpu":
            floats = self.batch_size * _activations_per_row(self.network)
            require_memory(floats, f"learner.batch_size={self.batch_size}")
        self.search_agent = self.player(deepcopy(self.network))
        self.replay = ReplayBuffer.empty(self.game)
        self.positions = 0
        """How many positions self-play has produced so far."""

    def play_round(self) -> Round[ReplayBuffer]:
        generator = seeded_generator(self.seed, self.round_number, PLAY_STREAM, device="cpu")
        lengths = torch.randint(self.opening_moves + 1, (self.parallel_games,), generator=generator)
        openings = random_openings(self.game, lengths, generator).states
        agent = self.search_agent.with_simulations(self.simulations)  # A copy, so safe to change.
        if self.mixed_precision:
            agent.network = MixedPrecision(agent.network)
        settings = TargetSettings(
            self.td_lambda, self.trace_cutoff, self.prior_power, self.value_scale
        )
        return play_games(agent, openings, settings, generator)

    def learn_round(self, played: Round[ReplayBuffer], games: int) -> Metrics:
        new_rows = played.rows_of_first(games)
        new = len(new_rows.states)
        self.positions += new
        capacity = min(self.replay_size, max(new, int(self.replayed_share * self.positions)))
        self.replay = self.replay.extended(new_rows, capacity)

        generator = seeded_generator(self.seed, self.round_number, LEARN_STREAM, device="cpu")
        batches, total = max(1, round(self.replay_ratio * new / self.batch_size)), 0.0
        for _ in range(batches):
            batch = self.replay.sample(self.game, self.batch_size, generator)
            columns = ([column.to(self.device)] for column in batch)
            total += self.descent.optimize(map(self.loss, *columns))
            self._update_average(1 / (1 + self.averaged_share * self.descent.updates))
        return {"train/loss": total / batches}

    def loss(self, states: State, policies: Tensor, values: Tensor) -> Tensor:
        """The network's outputs are move logits, and then a value before its tanh."""
        raw = self._forward(self.encoding(states))
        policy_loss = cross_entropy(raw[:, :-1], self.encoding.to_shown(policies, states))
        # As tanh(x) = 2 * sigmoid(2x) - 1, 2x is the logit of the value rescaled to [0, 1].
        value_loss = binary_cross_entropy_with_logits(2 * raw[:, -1], (1 + values) / 2)
        return policy_loss + self.value_loss_weight * value_loss

    def _update_average(self, share: float) -> None:
        """Move the agent's weights `share` of the way towards those of the trained network.

        Averaging smooths out noise as a decaying learning rate would, without knowing the budget.
        """
        trained = self.network.state_dict()
        for name, average in self.search_agent.network.state_dict().items():
            latest = trained[name]
            average.copy_(average.lerp(latest, share) if average.is_floating_point() else latest)

    def agent(self) -> Agent:
        return self.search_agent

    def describe(self) -> str:
        return (
            f"AlphaZero, {self.parallel_games:,} games at once, {self.simulations:,} simulations"
            f" a move; {self.descent.weight_count:,} weights, in batches of {self.batch_size:,}"
        )

    def report(self) -> Report:
        return super().report() + Report({"train/positions": self.positions}, "")

    def state_dict(self) -> dict[str, Any]:
        return {
            **super().state_dict(),
            "average": self.search_agent.network.state_dict(),
            "replay": self.replay._asdict(),
            "positions": self.positions,
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        super().load_state_dict(state)
        self.search_agent.network.load_state_dict(state["average"])
        self.replay = ReplayBuffer(**state["replay"])
        self.positions = state["positions"]

    def network_state(self) -> dict[str, Tensor]:
        return self.search_agent.network.state_dict()

    def warm_start(self, network_state: dict[str, Tensor]) -> None:
        for network in self.network, self.search_agent.network:
            network.load_state_dict(network_state)

    def state_for_play(self) -> dict[str, Any]:
        """A state that is small enough to ship: only the averaged weights, in float16.

        Training can resume from it, with an empty replay buffer and a fresh optimizer.
        """
        state = self.state_dict()
        for key in self.provisional.state_dict():  # It holds a second copy of the whole state.
            del state[key]
        weights = {k: v.half() if v.is_floating_point() else v for k, v in state["average"].items()}
        return state | {
            "network": weights,
            "average": weights,
            "optimizer": state["optimizer"] | {"state": {}},
            "replay": ReplayBuffer.empty(self.game)._asdict(),
        }


def _activations_per_row(network: nn.Module) -> int:
    """A lower bound on the numbers that autograd stores for each row of a batch."""
    layers = (m for m in network.modules() if isinstance(m, nn.Linear | nn.LayerNorm))
    return sum(layer.weight.shape[-1] for layer in layers if layer.weight is not None)

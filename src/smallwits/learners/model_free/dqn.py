"""DQN (Mnih et al., 2015): Q-learning with a network, a replay buffer and a target network."""

from copy import deepcopy
from dataclasses import dataclass
from math import ceil
from typing import Annotated, Any

import torch
from pydantic import Field
from torch import Tensor
from torch.nn.functional import mse_loss

from smallwits.core.bounds import BatchSize, Count
from smallwits.core.game import State
from smallwits.learners.model_free.decisions import Decisions
from smallwits.learners.model_free.deep import DeepLearner
from smallwits.learners.model_free.learner import EpsilonGreedy

ROWS_AT_ONCE = 8192
"""The most positions that the target network evaluates in one call, to limit memory."""


@dataclass(kw_only=True, eq=False)
class DQN(DeepLearner, EpsilonGreedy):
    replay_size: Annotated[int, Field(ge=1, le=10**8)]
    replay_ratio: Annotated[float, Field(gt=0, le=1000)]
    batch_size: BatchSize
    target_rounds: Count

    def __post_init__(self) -> None:
        super().__post_init__()
        self.target_network = deepcopy(self.network)
        self.replay: Decisions | None = None

    def move_values(self, state: State) -> Tensor:
        return self.outputs(self.network, state)[0]

    def learn(self, decisions: Decisions, generator: torch.Generator) -> float:
        if self.round_number % self.target_rounds == 0:
            self.target_network.load_state_dict(self.network.state_dict())
        old_and_new = [decisions] if self.replay is None else [self.replay, decisions]
        columns = (torch.cat(parts) for parts in zip(*old_and_new, strict=True))
        self.replay = Decisions(*(column[-self.replay_size :] for column in columns))

        count = ceil(self.replay_ratio * len(decisions.moves) / self.batch_size)
        stored, shape = len(self.replay.moves), (count, self.batch_size)
        batches = torch.randint(stored, shape, generator=generator, device=self.device)
        targets = self.targets(self.replay, batches)
        states, moves = self.replay.states[batches], self.replay.moves[batches]
        return self.descent.optimize(map(self.loss, states, moves, targets))

    @torch.no_grad()
    def targets(self, replay: Decisions, rows: Tensor) -> Tensor:
        """The Q-learning targets of `rows`, [batches, batch_size].

        The target network is fixed during one call of `learn`, so all its batches are computed
        together.
        """
        after = replay.states[(rows.flatten() + 1) % len(replay.states)]
        parts = (self.outputs(self.target_network, part)[0] for part in after.split(ROWS_AT_ONCE))
        best_next = torch.cat([values.amax(1) for values in parts]).view_as(rows)
        return replay.rewards[rows] + self.discount * replay.signs[rows] * best_next

    def loss(self, states: State, moves: Tensor, targets: Tensor) -> Tensor:
        return mse_loss(self.move_values(states).gather(1, moves[:, None])[:, 0], targets)

    def state_dict(self) -> dict[str, Any]:
        replay = [part.clone() for part in self.replay or ()]
        return super().state_dict() | {"target": self.target_network.state_dict(), "replay": replay}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        super().load_state_dict(state)
        self.target_network.load_state_dict(state["target"])
        replay = [part.to(self.device) for part in state["replay"]]
        self.replay = Decisions(*replay) if replay else None

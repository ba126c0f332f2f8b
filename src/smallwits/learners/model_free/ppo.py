"""PPO (Schulman et al., 2017): several passes over each batch of games, with clipped updates."""

from dataclasses import dataclass
from typing import Annotated

import torch
from pydantic import Field
from torch import Tensor
from torch.nn.functional import mse_loss

from smallwits.core.bounds import BatchSize, NonNegative, Probability
from smallwits.core.game import State
from smallwits.learners.model_free.decisions import Decisions
from smallwits.learners.model_free.deep import PolicyLearner


@dataclass(kw_only=True, eq=False)
class PPO(PolicyLearner):
    gae_lambda: Probability
    clip: Annotated[float, Field(gt=0, le=100)]
    entropy_weight: NonNegative
    value_loss_weight: NonNegative
    passes: Annotated[int, Field(ge=1, le=1000)]
    batch_size: BatchSize

    def learn(self, decisions: Decisions, generator: torch.Generator) -> float:
        with torch.no_grad():
            old_log_probs, _, values = self.evaluate_actions(decisions.states, decisions.moves)
        returns = decisions.returns(values, self.discount, self.gae_lambda)
        columns = decisions.states, decisions.moves, old_log_probs, returns - values, returns
        orders = (
            torch.randperm(len(returns), generator=generator, device=self.device)
            for _ in range(self.passes)
        )
        # Split each pass into equal batches, because a small last one would make a noisy step.
        count = max(1, round(len(returns) / self.batch_size))
        batches = (rows for order in orders for rows in order.tensor_split(count))
        losses = (self.loss(*(part.index_select(0, rows) for part in columns)) for rows in batches)
        return self.descent.optimize(losses)

    def loss(
        self,
        states: State,
        moves: Tensor,
        old_log_probs: Tensor,
        advantages: Tensor,
        returns: Tensor,
    ) -> Tensor:
        log_probs, entropy, values = self.evaluate_actions(states, moves)
        ratio = (log_probs - old_log_probs).exp()
        clipped = ratio.clamp(1 - self.clip, 1 + self.clip)
        objective = torch.minimum(ratio * advantages, clipped * advantages).mean()
        value_loss = self.value_loss_weight * mse_loss(values, returns)
        return value_loss - objective - self.entropy_weight * entropy.mean()

"""REINFORCE (Williams, 1992) with a value baseline: one gradient step per batch of games."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import mse_loss

from smallwits.core.bounds import NonNegative
from smallwits.learners.model_free.decisions import Decisions
from smallwits.learners.model_free.deep import PolicyLearner


@dataclass(kw_only=True, eq=False)
class Reinforce(PolicyLearner):
    entropy_weight: NonNegative
    value_loss_weight: NonNegative

    def learn(self, decisions: Decisions, generator: torch.Generator) -> float:
        return self.descent.optimize(map(self.loss, [decisions]))

    def loss(self, decisions: Decisions) -> Tensor:
        log_probs, entropy, values = self.evaluate_actions(decisions.states, decisions.moves)
        returns = decisions.returns(values.detach(), self.discount, td_lambda=1)
        objective = (log_probs * (returns - values.detach())).mean()
        value_loss = self.value_loss_weight * mse_loss(values, returns)
        return value_loss - objective - self.entropy_weight * entropy.mean()

"""SARSA (Rummery and Niranjan, 1994): a move's target is the value of the next move played."""

import torch

from smallwits.learners.model_free.decisions import Decisions
from smallwits.learners.model_free.table_kernels import sarsa_updates
from smallwits.learners.model_free.tabular import TabularLearner


class Sarsa(TabularLearner):
    def learn(self, decisions: Decisions, generator: torch.Generator) -> float:
        indices = self.value_indices(decisions.states).gather(1, decisions.moves[:, None])[:, 0]
        signed_discounts = self.discount * decisions.signs
        return sarsa_updates(
            self.table.values.numpy(),
            indices.numpy(),
            decisions.rewards.numpy(),
            signed_discounts.numpy(),
            self.step_size,
        )

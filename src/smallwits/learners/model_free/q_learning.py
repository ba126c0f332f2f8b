"""Q-learning (Watkins, 1989): a move's target is the value of the best move that can follow it."""

import torch

from smallwits.learners.model_free.decisions import Decisions
from smallwits.learners.model_free.table_kernels import q_learning_updates
from smallwits.learners.model_free.tabular import TabularLearner


class QLearning(TabularLearner):
    def learn(self, decisions: Decisions, generator: torch.Generator) -> float:
        indices = self.value_indices(decisions.states).gather(1, decisions.moves[:, None])[:, 0]
        signed_discounts = self.discount * decisions.signs
        return q_learning_updates(
            self.table.values.numpy(),
            indices.numpy(),
            decisions.rewards.numpy(),
            signed_discounts.numpy(),
            self.step_size,
        )

"""SARSA (Rummery and Niranjan, 1994): a move's value goes towards that of the next move made."""

import torch
from numpy import float32, int64
from numpy.typing import NDArray

from smallwits.learners.model_free.decisions import Decisions
from smallwits.learners.model_free.tabular import TabularLearner
from smallwits.runtime.jit import jit


class Sarsa(TabularLearner):
    def learn(self, decisions: Decisions, generator: torch.Generator) -> float:
        cells = self.cells(decisions.states).gather(1, decisions.moves[:, None])[:, 0]
        q, onward = self.table.values.view(-1).numpy(), (self.discount * decisions.signs).numpy()
        return _update(q, cells.numpy(), decisions.rewards.numpy(), onward, self.step_size)


@jit()
def _update(
    q: NDArray[float32],
    cells: NDArray[int64],
    rewards: NDArray[float32],
    onward: NDArray[float32],
    step_size: float,
) -> float:
    loss = 0.0
    for now in range(len(cells)):
        target = rewards[now]
        if onward[now]:
            target += onward[now] * q[cells[now + 1]]
        error = target - q[cells[now]]
        q[cells[now]] += step_size * error
        loss += error**2 / 2
    return loss / len(cells)

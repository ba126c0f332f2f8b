"""Q-learning (Watkins, 1989): a move's value goes towards that of the best move after it."""

from math import inf

import torch
from numpy import float32, int64
from numpy.typing import NDArray

from smallwits.learners.model_free.decisions import Decisions
from smallwits.learners.model_free.tabular import TabularLearner
from smallwits.runtime.jit import jit


class QLearning(TabularLearner):
    def learn(self, decisions: Decisions, generator: torch.Generator) -> float:
        cells = self.cells(decisions.states).gather(1, decisions.moves[:, None])[:, 0]
        q, onward = self.table.values.numpy(), (self.discount * decisions.signs).numpy()
        return _update(q, cells.numpy(), decisions.rewards.numpy(), onward, self.step_size)


@jit()
def _update(
    q: NDArray[float32],
    cells: NDArray[int64],
    rewards: NDArray[float32],
    onward: NDArray[float32],
    step_size: float,
) -> float:
    loss, width = 0.0, q.shape[1]
    for now in range(len(cells)):
        target = rewards[now]
        if onward[now]:
            row, best = cells[now + 1] // width, -inf
            for column in range(width):
                best = max(best, q[row, column])
            target += onward[now] * best
        error = target - q.flat[cells[now]]
        q.flat[cells[now]] += step_size * error
        loss += error**2 / 2
    return loss / len(cells)

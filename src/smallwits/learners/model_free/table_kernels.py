"""The updates of Q-learning and SARSA. Each depends on the one before, so they are Numba loops.

Both take the same arguments, and return the mean of half the squared TD errors:

    q                 [positions, moves]: the table, which is updated in place
    indices           [decisions]: the index in `q.flat` of each decision's position and move
    rewards           [decisions]
    signed_discounts  [decisions]: the discount times `Decisions.signs`, so 0 where a game ends
    step_size         the learning rate
"""

from math import inf

from numpy import float32, int64
from numpy.typing import NDArray

from smallwits.runtime.jit import jit


@jit()
def q_learning_updates(
    q: NDArray[float32],
    indices: NDArray[int64],
    rewards: NDArray[float32],
    signed_discounts: NDArray[float32],
    step_size: float,
) -> float:
    loss, num_moves = 0.0, q.shape[1]
    for now in range(len(indices)):
        target = rewards[now]
        if signed_discounts[now]:
            next_position, best = indices[now + 1] // num_moves, -inf
            for move in range(num_moves):
                best = max(best, q[next_position, move])
            target += signed_discounts[now] * best
        error = target - q.flat[indices[now]]
        q.flat[indices[now]] += step_size * error
        loss += error**2 / 2
    return loss / len(indices)


@jit()
def sarsa_updates(
    q: NDArray[float32],
    indices: NDArray[int64],
    rewards: NDArray[float32],
    signed_discounts: NDArray[float32],
    step_size: float,
) -> float:
    loss = 0.0
    for now in range(len(indices)):
        target = rewards[now]
        if signed_discounts[now]:
            target += signed_discounts[now] * q.flat[indices[now + 1]]
        error = target - q.flat[indices[now]]
        q.flat[indices[now]] += step_size * error
        loss += error**2 / 2
    return loss / len(indices)

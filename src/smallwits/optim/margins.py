"""The smallest change to an n-tuple network that ranks given positions above their rivals.

Each constraint is a pair of positions, and its *gap* is the first one's output minus the second's.
This is a linear support vector machine, regularized towards the current weights and not towards
zero. It is solved by dual coordinate descent (Hsieh et al., 2008).
"""

from collections.abc import Iterable

import numpy as np
from torch import Tensor

from smallwits.models.ntuple import NTupleNetwork
from smallwits.optim.compiled.margin_kernels import (
    Floats,
    Problem,
    Solution,
    SparseMatrix,
    compact_columns,
    gap_gradients,
    sweep,
)

SWEEPS = 60
FULL_SWEEP_EVERY = 10
"""Most sweeps skip the pairs that were satisfied. A full one finds those that no longer are."""


def widen_gaps(
    network: NTupleNetwork,
    pairs: Iterable[tuple[Tensor, Tensor]],
    shortfalls: Floats,
    costs: Floats,
    generator: np.random.Generator,
) -> None:
    """Change the network's weights in place, so that each pair's gap grows by its shortfall.

    `pairs` yields batches of (features to rank higher, features to rank lower). The constraints are
    soft: a gap may stay too small, for a penalty of its cost per unit.
    """
    parts = [gap_gradients(*map(network.indices, pair)) for pair in pairs]
    lengths, columns, entries = map(np.concatenate, zip(*parts, strict=True))
    del parts
    used, counts = compact_columns(columns, len(network.weight))
    gradients = SparseMatrix(np.concatenate([[0], lengths.cumsum()]), columns, entries)
    # A weight that many pairs share moves least, so that a correction affects few other positions.
    problem = Problem(gradients, np.reciprocal(counts, dtype=np.float32), shortfalls, costs)
    solution = Solution(
        change=np.zeros(len(used), np.float32),
        duals=np.zeros_like(shortfalls),
        remaining=shortfalls.copy(),
    )
    for number in range(1, SWEEPS + 1):
        active = np.flatnonzero((solution.duals > 0) | (solution.remaining > 0))
        sweep(generator.permutation(active), problem, solution)
        if number % FULL_SWEEP_EVERY == 0:
            sweep(np.arange(len(shortfalls)), problem, solution)
    network.weight.detach().numpy()[used, 0] += solution.change

"""Fits the "patch", a second network added to an agent's own, so that it plays given moves."""

from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from smallwits.agents.corrected import CorrectedAgent
from smallwits.core.game import State
from smallwits.optim.margins import widen_gaps
from smallwits.runtime.parallel import in_parallel

PAIRS_AT_ONCE = 4000
HIGH_WEIGHT = 200
"""Above this example weight, the wanted move is ranked against all moves, not just close ones."""
WEIGHT_STEP = 2**-11
"""Patch weights are rounded to multiples of this, to compress. Keep `margin` far larger."""


class Lessons(NamedTuple):
    """A batch of positions, and the move that the agent should make in each."""

    states: State
    moves: Tensor


class Pairs(NamedTuple):
    """Ranking constraints: the position after the wanted move, and after another legal move."""

    higher: State
    """Of each pair, the position that should have the higher value for X."""
    lower: State
    gaps: Tensor
    """The present value of `higher` less that of `lower`, before tanh."""
    weights: Tensor


def teach(
    agent: CorrectedAgent,
    batches: list[tuple[Lessons, float]],
    margin: float,
    reach: float,
    cost_scale: float,
    generator: np.random.Generator,
) -> None:
    """Minimally changes the patch network so that each wanted move beats the others by `margin`.

    `batches` holds (positions and their wanted moves, weight). Missing the margin costs the weight
    times `cost_scale`. Moves that already trail by `reach` or more are mostly left out.
    """
    found = in_parallel(partial(_close_pairs, agent, reach), batches)
    higher, lower, gaps, weights = map(torch.cat, zip(*found, strict=True))
    if not len(gaps):
        return
    sides = (map(agent.stones, side.split(PAIRS_AT_ONCE)) for side in (higher, lower))
    pairs = zip(*sides, strict=True)
    widen_gaps(agent.patch, pairs, (margin - gaps).numpy(), cost_scale * weights.numpy(), generator)
    agent.patch.weight.detach().div_(WEIGHT_STEP).round_().mul_(WEIGHT_STEP)


def _close_pairs(agent: CorrectedAgent, reach: float, batch: tuple[Lessons, float]) -> Pairs:
    """Pairs each wanted move with the moves that it leads by less than `reach`.

    Moves that end the game are left out, since the rules score them and not the network.
    """
    game, ((states, moves), weight) = agent.game, batch
    rows, others = game.legal_moves(states).nonzero().T
    after, is_made = game.step(states[rows], others), others == moves[rows]
    sums, going = agent.sums(after), ~game.finished(after)
    made, for_x = is_made.nonzero()[rows, 0], game.player(states)[rows] > 0
    gaps = (sums[made] - sums).where(for_x, sums - sums[made])
    is_close = (gaps < reach) | (weight > HIGH_WEIGHT)
    rivals = (is_close & ~is_made & going & going[made]).nonzero()[:, 0]
    made, for_x, gaps = made[rivals], for_x[rivals], gaps[rivals]
    higher, lower = made.where(for_x, rivals), rivals.where(for_x, made)
    return Pairs(after[higher], after[lower], gaps, torch.full_like(gaps, weight))

"""A move for each of some positions, and how an agent's patch is brought to make them all."""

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
HIGH_STAKE = 200
"""A move with so many positions behind it is held against every rival, however distant."""
GRID = 2**-11
"""Weights are rounded to it, so that they compress. A margin must be many times as large."""


class Lessons(NamedTuple):
    states: State
    moves: Tensor


class Pairs(NamedTuple):
    """The positions after a lesson's move and after a rival."""

    higher: State
    """The one that the agent is to value more for X."""
    lower: State
    gaps: Tensor
    """By how much it now does, before tanh."""
    stakes: Tensor


def teach(
    agent: CorrectedAgent,
    batches: list[tuple[Lessons, float]],
    margin: float,
    reach: float,
    force: float,
    generator: np.random.Generator,
) -> None:
    """Gives each move a lead of `margin` over its rivals. A shortfall costs stake x `force`."""
    found = in_parallel(partial(_close_pairs, agent, reach), batches)
    higher, lower, gaps, stakes = map(torch.cat, zip(*found, strict=True))
    if not len(gaps):
        return
    sides = (map(agent.stones, side.split(PAIRS_AT_ONCE)) for side in (higher, lower))
    pairs = zip(*sides, strict=True)
    widen_gaps(agent.patch, pairs, (margin - gaps).numpy(), force * stakes.numpy(), generator)
    agent.patch.weight.detach().div_(GRID).round_().mul_(GRID)


def _close_pairs(agent: CorrectedAgent, reach: float, batch: tuple[Lessons, float]) -> Pairs:
    game, ((states, moves), stake) = agent.game, batch
    rows, others = game.legal_moves(states).nonzero().T
    after, is_made = game.step(states[rows], others), others == moves[rows]
    sums, going = agent.sums(after), ~game.finished(after)
    made, for_x = is_made.nonzero()[rows, 0], game.player(states)[rows] > 0
    gaps = (sums[made] - sums).where(for_x, sums - sums[made])
    is_close = (gaps < reach) | (stake > HIGH_STAKE)
    rivals = (is_close & ~is_made & going & going[made]).nonzero()[:, 0]
    made, for_x, gaps = made[rivals], for_x[rivals], gaps[rivals]
    higher, lower = made.where(for_x, rivals), rivals.where(for_x, made)
    return Pairs(after[higher], after[lower], gaps, torch.full_like(gaps, stake))

"""Varied openings."""

import torch
from torch import Tensor

from smallwits.core.game import Rules, State
from smallwits.solvers.soundness import random_moves


def random_openings(rules: Rules, lengths: Tensor, generator: torch.Generator) -> State:
    """A position per length, after that many random moves. A move that would end it is left out."""
    state = rules.initial(len(lengths), "cpu")
    for played in range(min(int(lengths.max()), rules.max_length)):
        after = rules.step(state, random_moves(rules.legal_moves(state), generator))
        going = (played < lengths) & ~rules.finished(after)
        state[going] = after[going]
    return state

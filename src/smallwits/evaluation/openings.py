"""Varied openings."""

import torch
from torch import Tensor

from smallwits.core.game import Rules, State


def random_openings(rules: Rules, lengths: Tensor, generator: torch.Generator) -> State:
    """A position per length, after that many random moves. A move that would end it is left out."""
    state = rules.initial(len(lengths), "cpu")
    for played in range(min(int(lengths.max()), rules.max_length)):
        noise = torch.rand(len(state), rules.num_moves, generator=generator)
        after = rules.step(state, noise.where(rules.legal_moves(state), -1).argmax(1))
        going = (played < lengths) & ~rules.finished(after)
        state[going] = after[going]
    return state

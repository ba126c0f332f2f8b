"""Varied openings."""

from typing import NamedTuple

import torch
from torch import Tensor

from smallwits.core.game import Rules, State
from smallwits.solvers.soundness import random_moves


class Openings(NamedTuple):
    states: State
    moves: Tensor
    """[openings, longest]: the moves that lead to each, and then -1."""


def random_openings(rules: Rules, lengths: Tensor, generator: torch.Generator) -> Openings:
    """One for each length, of that many random moves. A move that would end it is left out."""
    state, longest = rules.initial(len(lengths), "cpu"), min(int(lengths.max()), rules.max_length)
    moves = torch.full((len(lengths), longest), -1)
    for played in range(longest):
        after = rules.step(state, move := random_moves(rules.legal_moves(state), generator))
        going = (played < lengths) & ~rules.finished(after)
        state[going] = after[going]
        moves[going, (moves[going] >= 0).sum(1)] = move[going]
    return Openings(state, moves)

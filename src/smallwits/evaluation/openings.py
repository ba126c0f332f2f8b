"""Random openings, which make the games of a match or of self-play differ."""

from typing import NamedTuple

import torch
from torch import Tensor

from smallwits.core.game import Rules, State
from smallwits.solvers.soundness import random_moves


class Openings(NamedTuple):
    states: State
    moves: Tensor
    """[openings, longest]: the moves that lead to each state, padded with -1."""


def random_openings(rules: Rules, lengths: Tensor, generator: torch.Generator) -> Openings:
    """Plays `lengths[i]` random moves in opening i, skipping any move that would end the game."""
    state, longest = rules.initial(len(lengths), "cpu"), min(int(lengths.max()), rules.max_length)
    moves = torch.full((len(lengths), longest), -1)
    for played in range(longest):
        after = rules.step(state, move := random_moves(rules.legal_moves(state), generator))
        going = (played < lengths) & ~rules.finished(after)
        state[going] = after[going]
        moves[going, (moves[going] >= 0).sum(1)] = move[going]
    return Openings(state, moves)

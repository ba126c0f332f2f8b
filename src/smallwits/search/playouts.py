"""Random playouts: estimating a position's value by playing it out with random moves."""

import torch
from torch import Tensor

from smallwits.core.game import Rules, State

MIXER, MULTIPLIER = 0x2545F4914F6CDD1D, 0x5851F42D4C957F2D


def playout_values(rules: Rules, state: State) -> Tensor:
    """[batch]: the result of one playout from each position, for the player to move.

    The random numbers are seeded by a hash of the position, so that a position's result does not
    depend on the rest of the batch.
    """
    bits, movers = torch.zeros(len(state), dtype=torch.long), rules.player(state)
    for column in state.long().T:
        bits = _scramble(bits + column)
    going, outcomes = torch.arange(len(state)), torch.zeros(len(state))
    while len(going):
        counts, bits = rules.legal_moves(state).cumsum(1), _scramble(bits)
        state = rules.step(state, (counts <= (bits >> 8)[:, None] % counts[:, -1:]).sum(1))
        outcomes[going], unfinished = rules.outcome(state).float(), ~rules.finished(state)
        going, state, bits = going[unfinished], state[unfinished], bits[unfinished]
    return outcomes * movers


def _scramble(numbers: Tensor) -> Tensor:
    """Scramble 64-bit integers. This serves both as a hash and as a random number generator."""
    numbers = numbers * MULTIPLIER + 1
    return (numbers ^ (numbers >> 29)) * MIXER

"""Random games to the end, as the value of a position."""

import torch
from torch import Tensor

from smallwits.core.game import Rules, State

MIXER, MULTIPLIER = 0x2545F4914F6CDD1D, 0x5851F42D4C957F2D


def playout_values(rules: Rules, state: State) -> Tensor:
    """[batch]: the result of one, for the mover.

    Its dice are a hash of the position, so a search gives the same answer in any batch.
    """
    dice, movers = torch.zeros(len(state), dtype=torch.long), rules.player(state)
    for column in state.long().T:
        dice = _stirred(dice + column)
    going, outcomes = torch.arange(len(state)), torch.zeros(len(state))
    while len(going):
        counts, dice = rules.legal_moves(state).cumsum(1), _stirred(dice)
        state = rules.step(state, (counts <= (dice >> 8)[:, None] % counts[:, -1:]).sum(1))
        outcomes[going], unfinished = rules.outcome(state).float(), ~rules.finished(state)
        going, state, dice = going[unfinished], state[unfinished], dice[unfinished]
    return outcomes * movers


def _stirred(numbers: Tensor) -> Tensor:
    numbers = numbers * MULTIPLIER + 1
    return (numbers ^ (numbers >> 29)) * MIXER

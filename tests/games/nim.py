"""Nim as a user would write it, and variants that break the `Game` contract."""

import torch

import smallwits


class Nim(smallwits.Game):
    """Move m takes m + 1 stones, and the last stone wins. A state is [stones, player]."""

    num_moves = 3

    def __init__(self, stones: int = 10):
        self.stones = self.max_length = stones

    def initial(self, batch, device):
        return torch.tensor([self.stones, 1], device=device).repeat(batch, 1)

    def player(self, state):
        return state[:, 1]

    def legal_moves(self, state):
        return torch.arange(3, device=state.device) < state[:, :1]

    def step(self, state, move):
        return torch.stack([state[:, 0] - move - 1, -state[:, 1]], dim=1)

    def outcome(self, state):
        return (state[:, 0] == 0) * -state[:, 1].float()

    def cells(self, state):
        return (torch.arange(self.stones + 1) == state[:, :1]) * state[:, 1:]

    def parse(self, text):
        return torch.tensor([[int(text), 1]])

    def render(self, state):
        return "|" * int(state[0, 0])


class Dice(Nim):
    """Breaks the contract with a random `step`: sometimes an extra stone is removed."""

    def step(self, state, move):
        after = super().step(state, move)
        after[:, 0] -= ((torch.rand(len(state)) < 0.02) & (after[:, 0] > 0)).long()
        return after


class Blind(Nim):
    """Breaks the contract with cells that show only whether any stone is left."""

    def cells(self, state):
        return (state[:, :1] > 0).long()

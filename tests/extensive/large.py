"""What the tests of the games with a gradient of their own share."""

import torch

import smallwits
from smallwits.core.game import information_states


class Scrambled(smallwits.Agent):
    """Another distribution in each information state. Some moves have no probability."""

    def __init__(self, game, seed):
        self.game, self.seed = game, seed

    def policy(self, state):
        keys, legal = information_states(self.game, state), self.game.legal_moves(state)
        generator = torch.Generator().manual_seed(self.seed)
        hashes = keys @ torch.randint(10**6, (keys.shape[1], legal.shape[1]), generator=generator)
        weights = (hashes % 101 - 20).clamp(min=0).double() * legal
        weights = weights.where(weights.any(1, keepdim=True), legal)
        return weights / weights.sum(1, keepdim=True)


def both_ways(monkeypatch, agent, form):
    """The agent's audit by that form, and by the general walk."""
    with monkeypatch.context() as patch:
        patch.setattr("smallwits.evaluation.extensive.audit.large_form_of", lambda _: form)
        own = smallwits.audit(agent)
    general = smallwits.audit(agent)
    assert general.solution and not own.solution
    return own, general

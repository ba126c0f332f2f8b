"""The agent of DQN, PPO and REINFORCE: it plays the move with the network's highest output.

Where something is hidden, a policy network draws its move instead, as good play must then be mixed.
"""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from smallwits.core.agent import DRAWN, Agent, argmax_mask, normalize
from smallwits.core.encoding import Encoding
from smallwits.core.game import State


@dataclass
class MoveNetworkAgent(Agent):
    network: nn.Module
    encoding: Encoding
    device: str
    has_logits: bool
    """True if the outputs are a policy's logits, and False if they are Q values."""

    def __post_init__(self) -> None:
        self.game = self.encoding.game
        self.score_name = "probability" if self.has_logits else "value"
        self.is_mixed = self.has_logits and self.game.traits.hidden
        self.drawn_name = DRAWN if self.is_mixed else None

    def scores(self, state: State) -> Tensor:
        outputs = self._outputs(state).where(self.game.legal_moves(state), -torch.inf)
        return outputs.softmax(1) if self.has_logits else outputs

    def policy(self, state: State) -> Tensor:
        if self.is_mixed:
            return self.scores(state)
        return normalize(argmax_mask(self._outputs(state), self.game.legal_moves(state)))

    def as_traceable(self) -> Agent:
        return self

    @torch.no_grad()
    def _outputs(self, state: State) -> Tensor:
        shown = self.network(self.encoding(state.to(self.device)))[:, : self.game.num_moves]
        return self.encoding.from_shown(shown.to(state.device), state)

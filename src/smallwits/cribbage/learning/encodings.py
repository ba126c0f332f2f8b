"""Cribbage's encodings."""

import torch
from torch import Tensor

from smallwits.core.encoding import BaseEncoding
from smallwits.cribbage.learning import card_features
from smallwits.cribbage.policies.policy import Cribbage
from smallwits.cribbage.rules.show import RANK_COUNTS


class RankCounts(BaseEncoding):
    """Encodes four cards as the number of each of the 13 ranks, divided by 4.

    With `dealer=True`, a 14th input is 1 if the player is the dealer.
    """

    def __init__(self, game: Cribbage, dealer: bool = False) -> None:
        self.dealer = dealer

    @property
    def width(self) -> int:
        return 13 + self.dealer

    def __call__(self, rank_sets: Tensor, dealer: Tensor) -> Tensor:
        counts = (torch.from_numpy(RANK_COUNTS) / 4)[rank_sets]
        return torch.cat([counts, dealer[:, None]], dim=1) if self.dealer else counts


class CardFeatures(BaseEncoding):
    """Encodes a pegging decision as a feature vector for each playable card."""

    width = card_features.WIDTH
    __call__ = staticmethod(card_features.card_features)

    def __init__(self, game: Cribbage) -> None:
        self.game = game

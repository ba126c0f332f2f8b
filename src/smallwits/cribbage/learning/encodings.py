"""Cribbage's encodings."""

import torch
from torch import Tensor

from smallwits.core.encoding import BaseEncoding
from smallwits.cribbage.learning import card_features
from smallwits.cribbage.policies.policy import Cribbage
from smallwits.cribbage.rules.show import RANK_COUNTS


class RankCounts(BaseEncoding):
    """Four cribbage cards as 13 counts by rank, over 4; with `dealer`, a 14th says who deals."""

    def __init__(self, game: Cribbage, dealer: bool = False) -> None:
        self.dealer = dealer

    @property
    def width(self) -> int:
        return 13 + self.dealer

    def __call__(self, rank_sets: Tensor, dealer: Tensor) -> Tensor:
        counts = (torch.from_numpy(RANK_COUNTS) / 4)[rank_sets]
        return torch.cat([counts, dealer[:, None]], dim=1) if self.dealer else counts


class CardFeatures(BaseEncoding):
    """A cribbage pegging decision, as a row for each card that could be laid."""

    width = card_features.WIDTH
    __call__ = staticmethod(card_features.card_features)

    def __init__(self, game: Cribbage) -> None:
        self.game = game

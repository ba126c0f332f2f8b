"""Cribbage's encodings."""

import torch
from torch import Tensor

from smallwits.cribbage import Cribbage, card_features
from smallwits.cribbage.show import RANK_COUNTS


class RankCounts:
    """Four cribbage cards as 13 counts by rank, over 4; with `dealer`, a 14th says who deals."""

    def __init__(self, game: Cribbage, dealer: bool = False) -> None:
        self.dealer = dealer
        self.width = 13 + dealer

    def __call__(self, rank_sets: Tensor, dealer: Tensor) -> Tensor:
        counts = (torch.from_numpy(RANK_COUNTS) / 4)[rank_sets]
        return torch.cat([counts, dealer[:, None]], dim=1) if self.dealer else counts


class CardFeatures:
    """A cribbage pegging decision, as a row for each card that could be laid."""

    width = card_features.WIDTH
    __call__ = staticmethod(card_features.card_features)

    def __init__(self, game: Cribbage) -> None:
        self.game = game

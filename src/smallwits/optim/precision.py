"""Running a network's matrix products in bfloat16, several times faster on some hardware."""

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

ROW_MULTIPLE = 64
"""Batches are padded to a multiple of this, because the CPU backend compiles for each new size."""


class MixedPrecision(nn.Module):
    """Applies autocast to the network and nothing else.

    Rules and encodings may use matrix products to count, and bfloat16 would round those counts.
    """

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, features: Tensor) -> Tensor:
        padded = pad(features.bfloat16(), (0, 0, 0, -len(features) % ROW_MULTIPLE))
        with torch.autocast(features.device.type, torch.bfloat16):
            return self.network(padded)[: len(features)].float()

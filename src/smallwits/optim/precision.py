"""A network's products in bfloat16, which is several times as fast on hardware made for it."""

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

ROWS = 64
"""Batches are padded to a multiple of it, as the CPU's library compiles a product for each size."""


class MixedPrecision(nn.Module):
    """Around the network alone, since rules and encodings may count by a product of matrices."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, features: Tensor) -> Tensor:
        padded = pad(features.bfloat16(), (0, 0, 0, -len(features) % ROWS))
        with torch.autocast(features.device.type, torch.bfloat16):
            return self.network(padded)[: len(features)].float()

"""TD's replay buffer: each distinct input of the network once, with its latest target."""

from typing import NamedTuple

import torch
from torch import Tensor

from smallwits.runtime.seeds import seeded_generator

NUMBERS_AT_ONCE = 200_000


class Replay(NamedTuple):
    """The rows are in the order in which they were last seen."""

    features: Tensor
    targets: Tensor
    keys: Tensor
    """A hash of each row's features. It is far faster to sort than the rows are."""

    @classmethod
    def of(cls, features: Tensor, targets: Tensor) -> "Replay":
        generator = seeded_generator(0, device="cpu")
        factors = torch.randint(2**62, features.shape[1:], generator=generator, device="cpu")
        factors = factors.to(features.device)
        # Adding 0 turns -0.0 into 0.0. Working in parts keeps the products in the CPU's cache.
        parts = (part + 0.0 for part in features.float().split(NUMBERS_AT_ONCE // len(factors) + 1))
        keys = torch.cat([(part.view(torch.int32) * factors).sum(1) for part in parts])
        return cls(features, targets, keys)

    def after(self, older: "Replay | None", capacity: int) -> "Replay":
        """The older rows and then these, without repeats, and at most `capacity` of them."""
        rows = Replay(*map(torch.cat, zip(older, self, strict=True))) if older else self
        keys, order = rows.keys.sort(stable=True)
        is_latest = torch.ones_like(keys, dtype=torch.bool)
        is_latest[:-1] = keys[:-1] != keys[1:]
        kept = order[is_latest].sort().values[-capacity:]
        return Replay(*(column.index_select(0, kept) for column in rows))

"""Random streams named by a seed and a counter, so that a checkpoint needs no generator state."""

import numpy as np
import torch


def derive_seed(seed: int, *stream: int) -> int:
    """The seed of one stream of a run. Unlike seed + counter, it never repeats another run's."""
    return int(np.random.SeedSequence(seed, spawn_key=stream).generate_state(1, np.uint64)[0] >> 1)


def seeded_generator(seed: int, *stream: int, device: torch.device | str) -> torch.Generator:
    return torch.Generator(device).manual_seed(derive_seed(seed, *stream))

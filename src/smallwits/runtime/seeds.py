"""Derives generators from a seed and counters, so that a checkpoint needs no generator state."""

import numpy as np
import torch


def derive_seed(seed: int, *stream: int) -> int:
    """Hashes a run's seed and counters into a new seed. With seed + counter, runs would overlap."""
    return int(np.random.SeedSequence(seed, spawn_key=stream).generate_state(1, np.uint64)[0] >> 1)


def seeded_generator(seed: int, *stream: int, device: torch.device | str) -> torch.Generator:
    return torch.Generator(device).manual_seed(derive_seed(seed, *stream))

"""Tells whether an agent drew random numbers, by the state of the generators that it can reach."""

import gc
import pickle
import random
from collections import deque

import numpy as np
import torch

from smallwits.outside.faults import is_users

GENERATORS = {random.Random, np.random.RandomState, np.random.Generator, torch.Generator}
NEAREST = 20_000
"""How many of the objects that an agent refers to are searched, breadth first."""


def random_state(*generators: object) -> bytes:
    """That of Python's, NumPy's and torch's shared generators, and of these others."""
    states = [
        it.get_state().numpy() if isinstance(it, torch.Generator) else it
        for it in (torch.default_generator, *generators)
    ]
    return pickle.dumps([random.getstate(), np.random.get_state(legacy=False), states])


def own_generators(agent: object) -> list[object]:
    """Those in its attributes, closures and modules. `SystemRandom` has no state to watch."""
    found, seen, waiting = {}, {id(agent)}, deque([agent])
    for _ in range(NEAREST):
        for it in gc.get_referents(waiting.popleft()) if waiting else ():
            if type(it) in GENERATORS:
                found[id(it)] = it
            elif gc.is_tracked(it) and id(it) not in seen and not _is_library_namespace(it):
                seen.add(id(it))
                waiting.append(it)
    return [*found.values()]


def _is_library_namespace(it: object) -> bool:
    if type(it) is not dict or it.get("__spec__") is None:
        return False
    return not is_users(str(it.get("__file__") or "<frozen"))

"""Tells whether an agent drew random numbers, by the state of the generators that it can reach."""

import gc
import pickle
import random
import sys
from collections import deque

import numpy as np
import torch

from smallwits.outside.faults import is_users

GENERATORS = {random.Random, np.random.RandomState, np.random.Generator, torch.Generator}
NEAREST = 20_000
"""How many of the objects that an agent refers to are searched, breadth first."""


def random_state(*generators: object) -> object:
    """That of Python's, NumPy's and torch's shared generators, and of these others."""
    numpy = pickle.dumps(np.random.get_state(legacy=False))
    others = (
        it.get_state().numpy().tobytes() if isinstance(it, torch.Generator) else pickle.dumps(it)
        for it in (torch.default_generator, *generators)
    )
    return random.getstate(), numpy, *others


def own_generators(agent: object) -> list[object]:
    """Those in its attributes, closures and modules. `SystemRandom` has no state to watch."""
    found, seen, waiting = {}, {id(agent)}, deque([agent])
    for _ in range(NEAREST):
        for it in gc.get_referents(waiting.popleft()) if waiting else ():
            if type(it) in GENERATORS:
                found[id(it)] = it
            elif gc.is_tracked(it) and id(it) not in seen and not _is_librarys(it):
                seen.add(id(it))
                waiting.append(it)
    return [*found.values()]


def _is_librarys(it: object) -> bool:
    """Whether it is a library's class, or the globals of a library's module."""
    if issubclass(type(it), type) and (module := sys.modules.get(it.__module__)):
        it = vars(module)
    if type(it) is not dict or it.get("__spec__") is None:
        return False
    return not is_users(str(it.get("__file__") or "<frozen"))

"""The generators that a user's agent may draw from: seeds them, and detects that it did."""

import gc
import pickle
import random
import sys
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch

from smallwits.outside.faults import is_users

GENERATORS = {random.Random, np.random.RandomState, np.random.Generator, torch.Generator}
MAX_OBJECTS = 20_000
"""How many of the objects that an agent refers to are searched for generators, nearest first."""


def seed_globals(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed % 2**32)
    torch.default_generator.manual_seed(seed)


@contextmanager
def globals_seeded_by(generator: torch.Generator) -> Iterator[None]:
    """Seeds the global generators for this block, and then puts them back.

    So a match's seed decides an agent's draws, and a seed that one agent sets cannot fix another's.
    """
    python, numpy, pytorch = random.getstate(), np.random.get_state(), torch.get_rng_state()
    seed_globals(int(torch.randint(2**62, (), generator=generator)))
    try:
        yield
    finally:
        random.setstate(python)
        np.random.set_state(numpy)
        torch.set_rng_state(pytorch)


def random_state(*generators: object) -> object:
    """A comparable snapshot of Python's, NumPy's and torch's global generators, and of these."""
    numpy = pickle.dumps(np.random.get_state(legacy=False))
    others = (
        it.get_state().numpy().tobytes() if isinstance(it, torch.Generator) else pickle.dumps(it)
        for it in (torch.default_generator, *generators)
    )
    return random.getstate(), numpy, *others


def own_generators(agent: object) -> list[object]:
    """The generators that the agent can reach through its attributes, closures and modules.

    `SystemRandom` is not among them, since it has no state to watch.
    """
    found, seen, waiting = {}, {id(agent)}, deque([agent])
    for _ in range(MAX_OBJECTS):
        if not waiting:
            break
        for it in gc.get_referents(waiting.popleft()):
            if type(it) in GENERATORS:
                found[id(it)] = it
            elif gc.is_tracked(it) and id(it) not in seen and not _belongs_to_a_library(it):
                seen.add(id(it))
                waiting.append(it)
    return [*found.values()]


def _belongs_to_a_library(it: object) -> bool:
    """Whether an object is a library's class or a library module's globals, which we skip."""
    if issubclass(type(it), type) and (module := sys.modules.get(it.__module__)):
        it = vars(module)
    if type(it) is not dict or it.get("__spec__") is None:
        return False
    return not is_users(str(it.get("__file__") or "<frozen"))

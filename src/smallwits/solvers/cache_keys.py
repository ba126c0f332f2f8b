"""Decides whether a game's solution may be cached, and under which key.

A cached solution must never be used for other rules. Rules are code plus settings, so the key has:

- the settings, which are the game object's attributes;
- for a built-in game, a hash of its source files;
- for a user's game, the `version` that its class declares.

A user's game with no `version` has no key. Each API call, such as `audit`, solves it afresh.
"""

import copyreg
import hashlib
import io
import pickle
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import torch

from smallwits.core.game import Game
from smallwits.core.origin import is_built_in
from smallwits.runtime.jit import source_digest


class RulesKey(NamedTuple):
    """Two games with equal keys have the same rules."""

    game_class: type[Game]
    version: str
    settings: bytes
    """The game's attributes, pickled."""

    def digest(self) -> str:
        """The key as text that is the same in another process."""
        name = f"{self.game_class.__module__}.{self.game_class.__qualname__} {self.version} "
        return hashlib.sha256(name.encode() + self.settings).hexdigest()


def rules_key(game: Game) -> RulesKey | None:
    """None for a user's game that has no `version`, or has an attribute that cannot be pickled."""
    cls = type(game)
    # A subclass changes the rules, so it does not inherit its parent's version.
    version = source_digest(cls.__module__) if is_built_in(game) else vars(cls).get("version")
    if version is None:
        return None
    try:
        return RulesKey(cls, str(version), _pickled(_settings(game)))
    except Exception:  # Pickling a user's object can raise anything.
        return None


def shared_instance(game: Game) -> Game:
    """One private copy for all games with the same key, or the game itself if it has no key.

    Caches look games up by identity. With this copy, equal games share one entry, and changing a
    game's settings later cannot alter the entry.
    """
    key = rules_key(game)
    return _instance_for(key) if key else game


@lru_cache(maxsize=64)
def _instance_for(key: RulesKey) -> Game:
    game = object.__new__(key.game_class)
    for name, value in pickle.loads(key.settings).items():
        object.__setattr__(game, name, value)  # The class may be a frozen dataclass.
    return game


def _settings(game: Game) -> dict[str, object]:
    """The game's attributes. Cached properties are left out, as they appear only after use."""
    state: Any = object.__getstate__(game)
    attributes, slots = state if isinstance(state, tuple) else (state, {})
    return {
        name: value
        for name, value in ((attributes or {}) | slots).items()
        if not isinstance(getattr(type(game), name, None), cached_property)
    }


def _pickled(settings: dict[str, object]) -> bytes:
    pickler = pickle.Pickler(file := io.BytesIO())
    # PyTorch's own pickle of a tensor holds a memory address, so equal tensors would differ.
    by_value = {torch.Tensor: lambda tensor: (torch.from_numpy, (tensor.numpy(),))}
    pickler.dispatch_table = copyreg.dispatch_table | by_value
    pickler.dump(settings)
    return file.getvalue()

"""Decides whether a game's solution may be cached, and under which key.

A cached solution must never be used for other rules. Rules are code plus settings, so the key has:

- the settings, which are the game object's attributes;
- for a built-in game, a hash of its source files;
- for a user's game, the `version` that its class declares.

A user's game with no `version` has no key. Each API call, such as `audit`, solves it afresh.
"""

import hashlib
import inspect
import io
import pickle
import sys
from enum import EnumType
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import torch

from smallwits.core.game import BaseGame, Game
from smallwits.core.origin import is_built_in
from smallwits.runtime.jit import source_digest

LIBRARIES = {*sys.stdlib_module_names, "numpy", "pyspiel", "smallwits", "torch"}
"""A setting counts as plain data if it is made only of these packages' types, and enums."""


class RulesKey(NamedTuple):
    """Two games with equal keys have the same rules."""

    game_class: type
    version: str
    settings: bytes
    """The game's attributes, pickled."""

    def digest(self) -> str:
        """The key as text that is the same in another process."""
        name = f"{self.game_class.__module__}.{self.game_class.__qualname__} {self.version} "
        return hashlib.sha256(name.encode() + self.settings).hexdigest()


def rules_key(game: Game) -> RulesKey | None:
    """None for a user's game that has no `version`, or an attribute that is not plain data."""
    cls = type(written := game.as_written)
    # A subclass changes the rules, so it does not inherit its parent's version.
    version = source_digest(cls.__module__) if is_built_in(written) else vars(cls).get("version")
    if version is None:
        return None
    try:
        return RulesKey(cls, str(version), _pickled(_settings(written)))
    except Exception:  # Pickling a user's object can raise anything.
        return None


def shared_instance(game: Game) -> Game:
    """One private copy for all games with the same key, or the game itself if it has no key.

    Caches look games up by identity. With this copy, equal games share one entry, and giving a
    game other settings later cannot alter the entry.
    """
    if (key := rules_key(game)) is None:
        return game
    # The copy is shallow, since rules may compare a setting by `is`. So a list that it shares with
    # its original may have been changed in place.
    if not (copies := _copies(key)) or rules_key(copies[0]) != key:
        copy: Any = object.__new__(key.game_class)
        for name, value in _settings(game.as_written).items():
            object.__setattr__(copy, name, value)  # The class may be a frozen dataclass.
        copies[:] = [copy if isinstance(copy, Game) else type(game)(copy)]  # type: ignore[call-arg]
    return copies[0]


@lru_cache(maxsize=64)
def _copies(key: RulesKey) -> list[Game]:
    """The list that holds the copy for a key."""
    return []


def _settings(game: BaseGame) -> dict[str, object]:
    """The game's attributes. Cached properties are left out, as they appear only after use."""
    state: Any = object.__getstate__(game)
    attributes, slots = state if isinstance(state, tuple) else (state, {})
    return {
        name: value
        for name, value in ((attributes or {}) | slots).items()
        if not isinstance(getattr(type(game), name, None), cached_property)
    }


class _PlainPickler(pickle.Pickler):
    """Refuses a user's objects and functions, because a pickle does not show what they do."""

    def reducer_override(self, value: Any) -> Any:
        if type(value) is torch.Tensor:  # PyTorch's own pickle holds a memory address.
            return torch.from_numpy, (value.numpy(),)
        named = value if isinstance(value, type) or inspect.isroutine(value) else type(value)
        package = (getattr(named, "__module__", None) or "builtins").partition(".")[0]
        if named is object or not (package in LIBRARIES or isinstance(named, EnumType)):
            raise pickle.PicklingError
        return NotImplemented


def _pickled(settings: dict[str, object]) -> bytes:
    _PlainPickler(file := io.BytesIO()).dump(settings)
    return file.getvalue()

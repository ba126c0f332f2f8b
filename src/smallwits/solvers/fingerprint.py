"""A digest of a game's rules, so that changed rules never meet a stale table."""

import hashlib
import sys
from collections.abc import Iterator, Mapping
from functools import cached_property, partial
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np
from torch import Tensor

from smallwits.core.game import RULES, Game, State

LIBRARIES = {*sys.stdlib_module_names, "numba", "numpy", "pydantic", "scipy", "torch"}


def fingerprint(game: Game, states: State) -> str:
    """Of what the rules say in these states, and of all the code and data that they refer to.

    The states alone would miss a rule that seldom applies. The code is read from memory, so a class
    in a notebook counts, and a changed comment does not.
    """
    said = game.successors(states), game.legal_moves(states), game.outcome(states)
    rules = [getattr(game, name) for name in (*RULES, "symmetries")]
    digest = hashlib.sha256()
    for part in _parts([states, game.player(states), said, rules], {}):
        digest.update(part)
    return digest.hexdigest()


def _parts(value: Any, seen: dict[int, Any]) -> Iterator[bytes]:
    if isinstance(value, bool | int | float | complex | str | bytes | range | slice | None):
        yield repr(value).encode()
    elif isinstance(value, Tensor | np.ndarray | np.generic):
        yield repr(value.tolist()).encode()
    elif isinstance(value, tuple) or id(value) not in seen:
        seen[id(value)] = value  # Kept alive, so that nothing else gets its id.
        yield f"{type(value).__name__}(".encode()
        for member in _members(value):
            yield from _parts(member, seen)
        yield b")"


def _members(value: Any) -> list[Any]:
    match value:
        case list() | tuple():
            return list(value)
        case set() | frozenset():
            return sorted(value, key=repr)
        case Mapping():
            return list(value.items())
        case CodeType():
            return [value.co_code, value.co_consts, value.co_names]
        case MethodType():
            return [value.__func__, value.__self__]
        case property():
            return [value.fget]
        case cached_property():
            return [value.func]
        case partial():
            return [value.func, value.args, value.keywords]
        case staticmethod() | classmethod():
            return [value.__func__]
        case ModuleType():
            return [value.__name__]  # A function lists what it takes from a module.
    wrapped = [value.__wrapped__] if "__wrapped__" in getattr(value, "__dict__", ()) else []
    if _is_library(value):
        return [getattr(value, "__name__", None), *wrapped]
    if isinstance(value, FunctionType):
        closure = [cell.cell_contents for cell in value.__closure__ or ()]
        return [value.__code__, value.__defaults__, value.__kwdefaults__, closure, _globals(value)]
    own = {k: v for k, v in getattr(value, "__dict__", {}).items() if k != "__doc__"}
    return [own, *(value.__bases__ if isinstance(value, type) else [type(value)])]


def _is_library(value: Any) -> bool:
    home = value if isinstance(value, type | FunctionType) else type(value)
    return str(home.__module__).partition(".")[0] in LIBRARIES


def _globals(function: FunctionType) -> list[Any]:
    """What it names in its own module, and in the modules that it names."""
    codes, scopes, found = [function.__code__], [function.__globals__], []
    for code in codes:
        codes += [inner for inner in code.co_consts if isinstance(inner, CodeType)]
    names = sorted({name for code in codes for name in code.co_names})
    for scope in scopes:
        for value in (scope[name] for name in names if name in scope):
            found.append(value)
            is_own = isinstance(value, ModuleType) and value.__name__.split(".")[0] not in LIBRARIES
            if is_own and not any(vars(value) is known for known in scopes):
                scopes.append(vars(value))
    return found

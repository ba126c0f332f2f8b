"""A digest of a game's rules, so that changed rules never meet a stale table."""

import copyreg
import dis
import hashlib
import sys
from collections.abc import Iterator, Mapping
from functools import cached_property
from types import BuiltinMethodType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np
from torch import Tensor

from smallwits.core.game import Game, State

LIBRARIES = {*sys.stdlib_module_names, "numba", "numpy", "pydantic", "scipy", "torch"}
"""Their classes and functions count by name."""
RULES = "initial", "player", "legal_moves", "step", "outcome", "finished", "symmetries"


def fingerprint(game: Game, states: State) -> str | None:
    """Of what the rules say in these states, and of all the code and data that they refer to.

    The states alone would miss a rule that seldom applies. The code is read from memory, so a class
    in a notebook counts, and a changed comment does not. None if something cannot be read.
    """
    rules = [getattr(game, name) for name in RULES]
    digest = hashlib.sha256()
    try:
        said = game.successors(states), game.legal_moves(states), game.outcome(states)
        for part in _parts([states, game.player(states), said, rules], {}):
            digest.update(part.encode())
    except Exception:  # A user's game may hold anything.
        return None
    return digest.hexdigest()


def _parts(value: Any, seen: dict[int, Any]) -> Iterator[str]:
    if isinstance(value, bool | int | float | complex | str | bytes | range | slice | None):
        yield f"{value!r},"
    elif isinstance(value, Tensor | np.ndarray | np.generic):
        yield repr(value.tolist())
    elif isinstance(value, tuple) or id(value) not in seen:
        if not isinstance(value, tuple):  # Python shares equal tuples, or not, as it likes.
            seen[id(value)] = len(seen), value  # Kept alive, so that nothing else gets its id.
        yield f"{type(value).__name__}("
        for member in _members(value):
            yield from _parts(member, seen)
        yield ")"
    else:
        yield f"@{seen[id(value)][0]}"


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
        case BuiltinMethodType():
            return [value.__name__, value.__self__]
        case property():
            return [value.fget]
        case cached_property():
            return [value.func]
        case ModuleType():
            return [value.__name__]  # A function lists what it takes from a module.
        case type() if _is_library(value.__module__):
            return [value.__qualname__]
        case type():
            own = {k: v for k, v in vars(value).items() if callable(v) or not _is_pythons(k)}
            return [own, *value.__bases__]
        case FunctionType() if not _is_library(value.__globals__.get("__name__")):
            closure = [cell.cell_contents for cell in value.__closure__ or ()]
            return [
                value.__code__,
                value.__defaults__,
                value.__kwdefaults__,
                closure,
                _named(value),
            ]
    if hasattr(type(value), "__get__") and hasattr(value, "__wrapped__"):
        return [value.__wrapped__]
    if isinstance(value, FunctionType):
        return [value.__qualname__]
    # As pickle would take it apart.
    recipe = copyreg.dispatch_table.get(type(value), lambda it: it.__reduce_ex__(4))(value)
    return [list(part) if isinstance(part, Iterator) else part for part in recipe]


def _named(function: FunctionType) -> list[Any]:
    """What it names in its own module, and in the modules that it names or imports."""
    codes = [function.__code__]
    for code in codes:
        codes += [inner for inner in code.co_consts if isinstance(inner, CodeType)]
    found, scope = [], function.__globals__
    for step in (step for code in codes for step in dis.get_instructions(code)):
        if step.opname in ("LOAD_GLOBAL", "LOAD_NAME") and step.argval in scope:
            found.append(scope[step.argval])
        elif step.opname == "IMPORT_NAME" and not _is_library(step.argval):
            found.append(sys.modules[step.argval])
    names, modules = sorted({name for code in codes for name in code.co_names}), set()
    for value in found:
        if isinstance(value, ModuleType) and not (_is_library(value.__name__) or value in modules):
            modules.add(value)
            found += [vars(value)[name] for name in names if name in vars(value)]
    return found


def _is_library(module: object) -> bool:
    return str(module).partition(".")[0] in LIBRARIES


def _is_pythons(name: str) -> bool:
    """Its own notes on a class, such as the line where it starts."""
    return name.startswith(("__", "_abc_"))

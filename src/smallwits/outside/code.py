"""Loads what a name such as `bot.py:leftmost` or `package.module:name` stands for.

This runs the file or module, so the caller must have the user's consent.
"""

import gc
import importlib
import os
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from types import CodeType, ModuleType

from smallwits.core.errors import UserError, one_of
from smallwits.outside.faults import loading
from smallwits.outside.modules import OwnModules

COLLECT_EVERY_SECONDS = 2


@dataclass(frozen=True)
class Source:
    """How to load an agent, as often as a fresh copy is needed."""

    name: str
    load: Callable[[], object]
    """Gives the agent. A file or module is run again each time; an object from Python is reused."""
    modules: Callable[[], OwnModules | None] = lambda: None
    """Makes an empty `OwnModules`, which keeps the modules that `load` imports private."""


def source_of(shown: str, where: str, name: str | None) -> Source:
    """`where` is a file or a module, and `name` is what to take from it.

    With no `name`, loading gives the file's path, for an adapter to run. `shown` names the agent in
    messages.
    """
    if name and not where.lower().endswith(".py"):
        modules = _NewModules(Path.cwd(), where)
        return Source(shown, lambda: _member(_import(where), where, name), modules)
    # Unlike pathlib, these do not raise for an unknown user or too long a name.
    if not os.path.isfile(path := Path(os.path.expanduser(where)).absolute()):  # noqa: PTH111, PTH113
        raise UserError(f"there is no file {where}; check its path")
    modules = _NewModules(path.resolve().parent, main := _module_name(path))
    if not name:
        return Source(shown, lambda: path, modules)
    return Source(shown, lambda: _member(_run(path, where, main), where, name), modules)


def wrapped_source(file: str, adapter: Source) -> Source:
    """The agent that a user's adapter makes of a Python file: `adapter(module)`."""
    plain, path = source_of(file, file, None), Path(file).expanduser().absolute()

    def load() -> object:
        wrap, module = adapter.load(), _run(path, file, _module_name(path))
        with loading(file):
            return wrap(module)  # type: ignore[operator]

    return replace(plain, load=load)


def compiled(path: Path) -> CodeType:
    """Compiles a file as it is now. Python's .pyc cache can miss an edit made within a second."""
    return _compiled(path.read_bytes(), path)


@lru_cache(maxsize=8)
def _compiled(text: bytes, path: Path) -> CodeType:
    return compile(text, path, "exec")


@dataclass
class _NewModules:
    """Makes the `OwnModules` for each new copy of one agent."""

    folder: Path
    main: str
    collected: float = field(default_factory=time.monotonic)

    def __call__(self) -> OwnModules:
        # Old copies' modules are reference cycles and may hold large models, so collect often.
        if time.monotonic() > self.collected + COLLECT_EVERY_SECONDS:
            gc.collect()
            self.collected = time.monotonic()
        return OwnModules(self.folder, self.main)


def _module_name(path: Path) -> str:
    return f"{path.stem}_agent"  # So that a file called `random.py` cannot replace Python's module.


def _member(module: ModuleType, where: str, name: str) -> object:
    if not hasattr(module, name):
        home = module.__name__
        own = [k for k, v in vars(module).items() if getattr(v, "__module__", "") == home]
        raise UserError(f"{where} has no {name}; {f'choose {one_of(own)}' if own else 'add it'}")
    return getattr(module, name)


def _import(module: str) -> ModuleType:
    with loading(module):
        return importlib.import_module(module)


def _run(path: Path, where: str, name: str) -> ModuleType:
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path)
    with loading(where):
        exec(compiled(path), vars(module))
    return module

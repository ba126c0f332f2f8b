"""Numba's `njit`, with a disk cache that notices an edit to any code that a kernel uses."""

import ast
import hashlib
import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from pickle import UnpicklingError
from typing import Any, TypeVar

import numba
from numba.core import event
from numba.core.caching import FunctionCache, IndexDataCacheFile

Function = TypeVar("Function", bound=Callable[..., Any])


def jit(**options: Any) -> Callable[[Function], Function]:
    """Compiles a function on first use, and caches the result if there is a writable folder."""

    def decorate(function: Function) -> Function:
        compiled = numba.njit(**options)(function)
        with suppress(RuntimeError):  # Numba found no folder to write to.
            compiled._cache = _Cache(function)
        return compiled

    return decorate


class _Cache(FunctionCache):  # type: ignore[misc]
    """Numba's cache, but it notices edits to imported modules and survives a damaged file."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        digest = source_digest(function.__module__)
        # The digest is in the file names too. Otherwise a process killed between writing the
        # index and the machine code would leave a new index that points at old code.
        name = f"{self._impl.filename_base}-{digest}"
        self._cache_file = IndexDataCacheFile(self.cache_path, name, digest)

    def load_overload(self, signature: object, context: object) -> object:
        try:
            return super().load_overload(signature, context)
        except Exception:  # A damaged pickle can raise anything.
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: object, compiled: object) -> None:
        with suppress(OSError, EOFError, UnpicklingError):  # The next run compiles again.
            super().save_overload(signature, compiled)


@cache
def announce_compiling() -> None:
    """From now on, the first cache miss prints a line that explains the wait."""

    class Announcer(event.Listener):  # type: ignore[misc]
        said = False

        def on_start(self, _: object) -> None:
            if not self.said:
                self.said = True
                print("Compiling; later runs start from the cache.", file=sys.stderr, flush=True)

        def on_end(self, _: object) -> None:
            pass

    event.register("numba:compile", Announcer())


@cache
def source_digest(module: str) -> str:
    """A hash of a module's source, and of all that it imports from its own top-level package."""
    sources = (_source(name) for name in sorted(imported_modules(module)))
    return hashlib.sha256(b"".join(sources)).hexdigest()[:16]


def imported_modules(module: str) -> set[str]:
    """The module, and those of its top-level package that it imports, directly or indirectly."""
    found, pending = {module}, [module]
    while pending:
        new = _direct_imports(pending.pop()) - found
        found |= new
        pending += new
    return found


@cache
def _direct_imports(module: str) -> set[str]:
    package = module.partition(".")[0]
    return {name for name in _import_statements(module) if name.partition(".")[0] == package}


def _import_statements(module: str) -> Iterator[str]:
    """The modules that `module` imports at its top level, the only ones that Numba code can use."""
    for statement in ast.parse(_source(module)).body:
        if isinstance(statement, ast.Import):
            yield from (alias.name for alias in statement.names)
        elif isinstance(statement, ast.ImportFrom):
            relative = "." * statement.level + (statement.module or "")
            parent = resolve_name(relative, sys.modules[module].__package__)
            for alias in statement.names:
                child = f"{parent}.{alias.name}"
                yield child if child in sys.modules else parent


@cache
def _source(module: str) -> bytes:
    return Path(inspect.getfile(sys.modules[module])).read_bytes()

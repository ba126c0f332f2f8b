"""Numba's decorator, with a cache that cannot go stale."""

import hashlib
import inspect
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from itertools import takewhile
from pathlib import Path
from pickle import UnpicklingError
from typing import Any, TypeVar

import numba
from numba.core import event
from numba.core.caching import FunctionCache, IndexDataCacheFile

Function = TypeVar("Function", bound=Callable[..., Any])


def jit(**options: Any) -> Callable[[Function], Function]:
    """Compiles on first use. What is compiled is kept on disk, if there is anywhere to write."""

    def decorate(function: Function) -> Function:
        compiled = numba.njit(**options)(function)
        with suppress(RuntimeError):  # Numba found no folder to write to.
            compiled._cache = _Cache(function)
        return compiled

    return decorate


class _Cache(FunctionCache):  # type: ignore[misc]
    """Numba's own keeps the old code of a callee in another file, and fails on a damaged file."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        digest = _digest(Path(inspect.getfile(function)).parent)
        # In the names too, so that an index saved without its code never points at older code.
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
    """From now on, explains the wait the first time that the cache misses."""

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
def _digest(folder: Path) -> str:
    """Of the outermost package around `folder`; outside any package, of the folder alone."""
    packages = list(takewhile(_is_package, (folder, *folder.parents)))
    if packages[1:]:
        return _digest(packages[-1])
    files = sorted(folder.rglob("*.py") if packages else folder.glob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:16]


def _is_package(folder: Path) -> bool:
    return (folder / "__init__.py").exists()

"""Numba's decorator, with a cache that cannot go stale."""

import hashlib
import inspect
import sys
from collections.abc import Callable
from functools import cache
from itertools import takewhile
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])


def jit(**options: Any) -> Callable[[Function], Function]:
    """Compiles on first use, into a cache named after all the sources of its package.

    Numba's own cache keeps the old code of a callee in another file, with no warning.
    """

    def decorate(function: Function) -> Function:
        folder, usual = Path(inspect.getfile(function)).parent, numba.config.CACHE_DIR
        numba.config.CACHE_DIR = str(Path(usual or folder / "__pycache__", _digest(folder)))
        try:
            return numba.njit(cache=True, **options)(function)
        finally:
            numba.config.CACHE_DIR = usual

    return decorate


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

"""Gives each copy of an agent private modules, so two agents can each have their own `utils.py`."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from types import ModuleType

from smallwits.outside.faults import is_users


class OwnModules:
    """The modules that one copy imported from the user's files. Libraries stay shared."""

    def __init__(self, folder: Path, main: str) -> None:
        """`folder` is searched first. The module `main` is private even if it is installed."""
        self.path, self.main = [str(folder), *sys.path], main
        self.names = {name.removesuffix(".py") for name in os.listdir(folder)} - {"__main__"}  # noqa: PTH208
        self.modules: dict[str, ModuleType] = {}

    @contextmanager
    def installed(self) -> Iterator[None]:
        """Puts the modules in `sys.modules` for a block, hiding any others of the same names."""
        hidden = {name: sys.modules.pop(name) for name in self._clashing()}
        path, shared = sys.path, len(sys.modules)
        sys.path = self.path
        sys.modules.update(self.modules)
        try:
            yield
        finally:
            added = [*islice(reversed(sys.modules), max(0, len(sys.modules) - shared))]
            self.modules = {name: sys.modules.pop(name) for name in filter(self._is_own, added)}
            self.path, sys.path = sys.path, path
            sys.modules.update(hidden)

    def _clashing(self) -> list[str]:
        """The modules that the rest of the program has imported under names this copy uses."""
        names = {*self.names, *self.modules, self.main}
        taken = {name for name in names if name in sys.modules and self._is_own(name)}
        inside = tuple(f"{name}." for name in taken)
        return [n for n in sys.modules if n in taken or n.startswith(inside)] if taken else []

    def _is_own(self, name: str) -> bool:
        """Whether an imported module is one of the user's, and so must be private to a copy."""
        if name == self.main:
            return not name.startswith("smallwits")
        spec = getattr(sys.modules[name], "__spec__", None)
        if spec and spec.has_location:  # Compiled modules cannot be loaded twice.
            return spec.origin.endswith(".py") and is_users(spec.origin)
        folders = [*((spec and spec.submodule_search_locations) or ())]
        return bool(folders) and all(map(is_users, folders))

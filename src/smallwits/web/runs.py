"""The runs under the served folder, which are all that a request may name."""

import os
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from smallwits.config.run_config import RunConfig
from smallwits.core.errors import UserError
from smallwits.core.run_files import CHECKPOINT, CONFIG
from smallwits.training.run import Run

LISTED = 1000


class Runs:
    def __init__(self, root: Path) -> None:
        if root.exists() and not root.is_dir():
            raise UserError(f"runs={root} is a file; name the folder that holds your runs")
        self.root = root.resolve()

    def configs(self) -> dict[str, RunConfig]:
        """By name, the newest first."""
        saved = {path.parent: version(path) for path in self.root.rglob(CHECKPOINT)}
        found = {}
        for folder in sorted(saved, key=saved.__getitem__, reverse=True)[:LISTED]:
            with suppress(UserError):
                name = self.name_of(folder)
                found[name] = config_of(self.folder(name))
        return found

    def folder(self, name: str) -> Path:
        """A folder under the root, by its one plain name: no `..`, and no link."""
        with suppress(OSError, ValueError, RuntimeError):
            folder = (self.root / name).resolve()
            inside = (folder / CHECKPOINT).resolve().is_relative_to(self.root)
            if inside and name.isprintable() and self.name_of(folder) == name and folder.is_dir():
                return folder
        raise UserError(f"{name!r} is not a run in the served folder; choose one from the list")

    def name_of(self, folder: Path) -> str:
        return folder.relative_to(self.root).as_posix()

    def without_root(self, message: str) -> str:
        """The page needs no path of the server's."""
        return message.replace(f"{self.root}{os.sep}", "").replace(str(self.root), ".")


def version(path: Path) -> int:
    with suppress(OSError):
        return path.stat().st_mtime_ns
    return 0


def config_of(folder: Path) -> RunConfig:
    return _config(folder, version(folder / CONFIG) or version(folder / CHECKPOINT))


@lru_cache(maxsize=LISTED)
def _config(folder: Path, version: int) -> RunConfig:
    try:
        return Run(folder).read_config()
    except UserError:  # A run is often shared as its checkpoint alone.
        return Run(folder).load().config

"""Finds the runs under the served folder. A request cannot reach anything outside that folder."""

import os
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from smallwits.config.run_config import RunConfig
from smallwits.core.errors import UserError
from smallwits.core.run_files import CHECKPOINT, CONFIG
from smallwits.training.run import Run

MAX_LISTED = 1000


class Runs:
    def __init__(self, root: Path) -> None:
        if root.exists() and not root.is_dir():
            raise UserError(f"runs={root} is a file; name the folder that holds your runs")
        self.root = root.resolve()

    def configs(self) -> dict[str, RunConfig]:
        """Maps each run's name to its config, newest first. Unreadable runs are skipped."""
        saved = {path.parent: modified_at(path) for path in self.root.rglob(CHECKPOINT)}
        found = {}
        for folder in sorted(saved, key=saved.__getitem__, reverse=True)[:MAX_LISTED]:
            with suppress(UserError):
                name = self.name_of(folder)
                found[name] = config_of(self.folder(name))
        return found

    def folder(self, name: str) -> Path:
        """The folder of the run with this name. Names with `..` or symlinks are refused."""
        with suppress(OSError, ValueError, RuntimeError):
            folder = (self.root / name).resolve()
            inside = (folder / CHECKPOINT).resolve().is_relative_to(self.root)
            if inside and name.isprintable() and self.name_of(folder) == name and folder.is_dir():
                return folder
        raise UserError(f"{name!r} is not a run in the served folder; choose one from the list")

    def name_of(self, folder: Path) -> str:
        return folder.relative_to(self.root).as_posix()

    def without_root(self, message: str) -> str:
        """Removes the served folder's path from a message, so that the page never sees it."""
        return message.replace(f"{self.root}{os.sep}", "").replace(str(self.root), ".")


def modified_at(path: Path) -> int:
    """The file's modification time in nanoseconds, or 0 if it is missing."""
    with suppress(OSError):
        return path.stat().st_mtime_ns
    return 0


def config_of(folder: Path) -> RunConfig:
    return _config(folder, modified_at(folder / CONFIG) or modified_at(folder / CHECKPOINT))


@lru_cache(maxsize=MAX_LISTED)
def _config(folder: Path, saved_at: int) -> RunConfig:
    """`saved_at` is only part of the cache key, so that a changed file is read again."""
    try:
        return Run(folder).read_config()
    # A run is often shared without its config.yaml, so read the copy in the checkpoint.
    except UserError:
        return Run(folder).load().config

"""Caches large games' solution tables on disk. A stale or damaged file is replaced."""

import hashlib
import os
import re
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import numpy as np
import torch
from filelock import FileLock, Timeout
from platformdirs import user_cache_path

from smallwits.core.game import Game, State, title
from smallwits.core.origin import is_built_in
from smallwits.runtime.progress import say
from smallwits.solvers import limits
from smallwits.solvers.cache_keys import RulesKey
from smallwits.solvers.index import Index
from smallwits.solvers.induction import SolutionTable
from smallwits.solvers.levels import Levels
from smallwits.solvers.size import too_large
from smallwits.solvers.symmetry import Symmetry

FORMAT_VERSION = 2
LOCK_WAIT_SECONDS = 5
"""After this long, say that we are waiting for another process or thread."""


def stored_table(
    symmetry: Symmetry, rules: RulesKey, sample: State, solve: Callable[[], SolutionTable]
) -> SolutionTable:
    """Reads the table from disk if it was made for these rules. Otherwise solves and writes it."""
    game, path = symmetry.game, path_of(symmetry.game)
    key = f"{FORMAT_VERSION} {limits.MAX_POSITIONS} {rules.digest()} {_play_digest(game, sample)}"
    with ExitStack() as held:
        with suppress(OSError, NotImplementedError):  # If this fails, `_write` warns of it.
            path.parent.mkdir(parents=True, exist_ok=True)
            lock = FileLock(path.with_suffix(".lock"))
            try:
                held.enter_context(lock.acquire(timeout=LOCK_WAIT_SECONDS))
            except Timeout:
                say(f"Waiting for {title(game)}, which is being solved already.")
                held.enter_context(lock)
        if (arrays := _read(path, key)) is not None:
            return _table(symmetry, arrays)
        say(f"Solving {title(game)}; later commands find it in {path.parent}.")
        try:
            table = solve()
        except limits.GameTooLargeError:
            _write(path, key=key)  # A file with no arrays records "too large" for next time.
            raise
        _write(path, key=key, **_arrays(table))
        return table


def path_of(game: Game) -> Path:
    """The table's cache file. It has no version in its name, so edited rules overwrite it."""
    name = re.sub(r"[^\w=]+", "-", title(game), flags=re.ASCII)[:80]
    origin = type(game.as_written).__module__
    if not is_built_in(game.as_written):  # Two projects may each have a module of that name.
        origin = str(Path(getattr(sys.modules.get(origin), "__file__", None) or ".").resolve())
    digest = hashlib.sha256(os.fsencode(f"{origin} {title(game)}")).hexdigest()
    return user_cache_path("smallwits") / "tables" / f"{name}-{digest[:8]}.npz"


def _play_digest(game: Game, sample: State) -> str:
    """Hashes the rules' outputs on `sample`, to notice edits made without a new `version`."""
    facts = sample, game.successors(sample), game.player(sample), game.outcome(sample)
    return hashlib.sha256(b"".join(fact.numpy().tobytes() for fact in facts)).hexdigest()


def _arrays(table: SolutionTable) -> dict[str, Any]:
    levels = table.levels
    return {
        "states": levels.index.states.numpy(),
        "scores": table.scores.numpy(),
        "starts": levels.starts,
        "symmetries": len(levels.symmetry),
        "graded": levels.graded,
        "positions": levels.positions,
    }


def _table(symmetry: Symmetry, arrays: dict[str, Any]) -> SolutionTable:
    if "states" not in arrays:
        raise too_large(symmetry.game)
    symmetry = symmetry if arrays["symmetries"] > 1 else Symmetry.none(symmetry.game)
    plain = {name: arrays[name].tolist() for name in ("starts", "graded", "positions")}
    levels = Levels(symmetry, Index(torch.from_numpy(arrays["states"])), **plain)
    return SolutionTable(levels, torch.from_numpy(arrays["scores"]))


def _read(path: Path, key: str) -> dict[str, Any] | None:
    """The file's arrays, or None if it is missing, damaged or has another key."""
    try:
        with path.open("rb") as file, np.load(file) as arrays:  # Reading verifies each array's CRC.
            if arrays["key"] == key and arrays["names"].tolist() == arrays.files[1:]:
                return dict(arrays)
    except (FileNotFoundError, NotADirectoryError):
        pass
    except MemoryError:
        raise
    except Exception:  # A damaged archive can raise anything.
        say(f"The table in {path} is damaged, and will be replaced.")
    return None


def _write(path: Path, **arrays: Any) -> None:
    """Writes under another name and then renames, so a killed process leaves no broken table."""
    partial = path.with_suffix(".partial")
    try:
        with partial.open("wb") as file:
            np.savez(file, names=list(arrays), **arrays)
        partial.replace(path)
    except OSError as error:
        say(
            f"warning: cannot keep the table in {path.parent} ({error.strerror or error}), so the"
            " next command will solve the game again; set XDG_CACHE_HOME to a folder with room"
        )
    finally:
        with suppress(OSError):
            partial.unlink()

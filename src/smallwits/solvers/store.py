"""Large tables on disk. They are a cache: one that is stale or damaged is made again."""

import hashlib
import re
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import numpy as np
import torch
from filelock import FileLock, Timeout
from platformdirs import user_cache_path

from smallwits.core.game import Game, title
from smallwits.runtime.progress import say
from smallwits.solvers import limits
from smallwits.solvers.index import Index
from smallwits.solvers.induction import Table
from smallwits.solvers.levels import Levels
from smallwits.solvers.symmetry import Symmetry

FORMAT_VERSION = 1


def stored_table(symmetry: Symmetry, rules: str, solve: Callable[[], Table]) -> Table:
    """The one on disk, if it has these rules' fingerprint; otherwise that of `solve`."""
    game, path = symmetry.game, path_of(symmetry.game)
    key = f"{FORMAT_VERSION} {limits.MAX_POSITIONS} {rules}"
    with ExitStack() as held:
        with suppress(OSError, NotImplementedError):  # Then the write says what is wrong.
            path.parent.mkdir(parents=True, exist_ok=True)
            lock = FileLock(path.with_suffix(".lock"))
            try:
                held.enter_context(lock.acquire(timeout=5))
            except Timeout:
                say(f"Waiting for another process, which is solving {title(game)}.")
                held.enter_context(lock)
        if (arrays := _read(path, key)) is not None:
            return _table(symmetry, arrays)
        say(f"Solving {title(game)}; later commands find it in {path.parent}.")
        try:
            table = solve()
        except limits.GameTooLargeError:
            _write(path, key=key)  # So that the next refusal is quick.
            raise
        _write(path, key=key, **_arrays(table))
        return table


def path_of(game: Game) -> Path:
    """One file for a game and its settings, so that a changed rule's table replaces the old."""
    name = re.sub(r"[^\w=]+", "-", title(game), flags=re.ASCII)[:80]
    digest = hashlib.sha256(f"{type(game).__module__} {title(game)}".encode()).hexdigest()
    return user_cache_path("smallwits") / "tables" / f"{name}-{digest[:8]}.npz"


def _arrays(table: Table) -> dict[str, Any]:
    levels = table.levels
    return {
        "states": levels.index.states.numpy(),
        "scores": table.scores.numpy(),
        "starts": levels.starts,
        "images": len(levels.symmetry),
        "graded": levels.graded,
        "positions": levels.positions,
    }


def _table(symmetry: Symmetry, arrays: dict[str, Any]) -> Table:
    if "states" not in arrays:
        raise limits.too_large(symmetry.game)
    symmetry = symmetry if arrays["images"] > 1 else Symmetry.none(symmetry.game)
    plain = {name: arrays[name].tolist() for name in ("starts", "graded", "positions")}
    levels = Levels(symmetry, Index(torch.from_numpy(arrays["states"])), **plain)
    return Table(levels, torch.from_numpy(arrays["scores"]))


def _read(path: Path, key: str) -> dict[str, Any] | None:
    try:
        with path.open("rb") as file, np.load(file) as arrays:  # The zip checks each one's CRC.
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
    partial = path.with_suffix(".partial")  # A killed process leaves it for the next to overwrite.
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

"""Tells whether a result from before a stop still holds, by the files that could change it."""

import hashlib
import inspect
import os
import secrets
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from itertools import islice
from pathlib import Path

from smallwits.config.game_part import full_title
from smallwits.core.game import BaseGame
from smallwits.core.origin import is_built_in
from smallwits.league.entrants import Entrant
from smallwits.runtime.jit import source_digest

MOST_FILES = 20_000
"""An agent among more files than this is never taken to be unchanged."""


def fingerprints(game: BaseGame, entrants: list[Entrant], results: Path) -> list[str]:
    """For each entrant, text that changes with the game, its files, or any helper in their folders.

    Other entrants' files are not helpers, so mending one agent does not discard the rest.
    """
    own = [[file.absolute() for file in entrant.files()] for entrant in entrants]
    skipped = {results.absolute(), *(file for files in own for file in files)}
    helpers = cache(lambda folder: _stamps(_files_under(folder, skipped)))
    cls = type(game)
    code = source_digest(cls.__module__) if is_built_in(game) else helpers(_folder_of(cls))

    def fingerprint(entrant: Entrant, files: list[Path]) -> str:
        # A module or a program may name no file, and is then likely to be in the working folder.
        folders = [file.parent for file in files] or [Path.cwd()]
        around = [*map(helpers, folders)] if entrant.is_outside else []
        return digest((full_title(game), code, entrant, _stamps(files), around))

    return [*map(fingerprint, entrants, own)]


def digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:20]


def _folder_of(cls: type) -> Path:
    return Path(inspect.getfile(cls)).absolute().parent


def _files_under(top: Path, skipped: Collection[Path]) -> Iterator[Path]:
    for folder, inside, names in os.walk(top):
        inside[:] = sorted(
            name
            for name in inside
            if not name.startswith((".", "__pycache__")) and Path(folder, name) not in skipped
        )
        yield from (path for name in sorted(names) if (path := Path(folder, name)) not in skipped)


def _stamps(files: Iterable[Path]) -> str:
    found = [(file, file.stat()) for file in islice(files, MOST_FILES) if file.is_file()]
    if len(found) == MOST_FILES:
        return secrets.token_hex()
    return digest([(str(file), stat.st_size, stat.st_mtime_ns) for file, stat in found])

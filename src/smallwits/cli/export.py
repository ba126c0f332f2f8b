"""`export`: writes an agent as ONNX or a web page, or every position with its best moves."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from errno import EDQUOT, ENOSPC
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from smallwits.cli.agent_settings import typed_encoding
from smallwits.config.build import build_game, foreign_modules
from smallwits.config.checks import checked
from smallwits.config.compose import Job
from smallwits.core.errors import UserError
from smallwits.core.game import BaseGame, Game, require_traits
from smallwits.core.traits import BOARD
from smallwits.data.labelled_file import write_labelled
from smallwits.data.move_labels import solved_moves
from smallwits.export.onnx_export import write_onnx
from smallwits.training.loading import load_consented
from smallwits.web.export import write_page

WRITERS = {".onnx": write_onnx, ".html": write_page}


@dataclass
class ExportSettings:
    agent: str | None
    path: str | None
    trust: list[str]


def job(job: Job) -> None:
    settings = ExportSettings(
        **checked(ExportSettings, {key: job.values[key] for key in ExportSettings.__match_args__})
    )
    path = Path(settings.path or ("agent.onnx" if settings.agent else "moves.txt")).expanduser()
    encoding = typed_encoding(job)
    trust = [*settings.trust, *foreign_modules(filter(None, [job.values["game"], encoding]))]
    game = build_game(job.values["game"], trust)
    _check_free(path)
    if settings.agent is None:
        _write_whole(path, partial(_write_labels, _board_game(game, job.choices["game"], path)))
    elif write := WRITERS.get(path.suffix.lower()):
        is_named = any(key.partition(".")[0] == "game" for key in job.typed)
        agent = load_consented(settings.agent, game if is_named else None, trust, encoding=encoding)
        require_traits(agent.game, BOARD, "export", "load the run with smallwits.load_agent")
        _write_whole(path, partial(write, settings.agent, agent))
    else:
        raise UserError(
            f"an agent cannot be written as {path}; give a path= that ends in .onnx or .html"
        )


def _board_game(game: BaseGame, name: str, path: Path) -> Game:
    if path.suffix.lower() in WRITERS:
        raise UserError(f"{path} is for an agent; name its run with agent=")
    if not isinstance(game, Game):
        raise UserError(f"game={name} has no solver; choose a small board game")
    return game


def _write_labels(game: Game, path: Path) -> str:
    rows = solved_moves(game)
    write_labelled(path, game, rows)
    return f"Wrote {len(rows.states):,} positions to {path}"


def _check_free(path: Path) -> None:
    """Checks that the file can be written before the export starts, as it may take minutes."""
    if os.path.lexists(path):
        raise _taken(path)
    if not path.parent.is_dir():
        raise UserError(f"there is no folder {path.parent}; make it, or choose another path=")
    with _draft_of(path) as draft:
        draft.touch()


def _write_whole(path: Path, write: Callable[[Path], str]) -> None:
    """Calls `write` on a temporary file and renames it, so a failure leaves nothing at `path`."""
    with _draft_of(path) as draft:
        message = write(draft)
        path.touch(exist_ok=False)  # Fails if a file appeared meanwhile; `replace` would not.
        try:
            draft.replace(path)
        except OSError:
            path.unlink()
            raise
    print(message.replace(str(draft), str(path)))


@contextmanager
def _draft_of(path: Path) -> Iterator[Path]:
    """Yields a temporary path on the same disk as `path`, and removes it afterwards."""
    try:
        with TemporaryDirectory(prefix=".export-", dir=path.parent) as folder:
            yield Path(folder, path.name)
    except FileExistsError:
        raise _taken(path) from None
    except OSError as error:
        fix = "make room, or choose" if error.errno in (ENOSPC, EDQUOT) else "choose"
        raise UserError(f"cannot write {path}: {error.strerror}; {fix} another path=") from error


def _taken(path: Path) -> UserError:
    return UserError(f"{path} already exists; choose another path=")

"""`export`: an agent as an ONNX file or a page, or the solver's labels as data.path reads them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from smallwits.cli.request import typed_encoding
from smallwits.config.build import build_game, foreign_modules
from smallwits.config.checks import checked
from smallwits.config.compose import Job
from smallwits.core.errors import UserError
from smallwits.core.game import BaseGame, Game
from smallwits.data.labelled_file import write_labelled
from smallwits.data.move_labels import solved_moves
from smallwits.export.onnx_export import write_onnx
from smallwits.training.loading import load_consented
from smallwits.web.export import write_page

WRITERS = {".onnx": write_onnx, ".html": write_page}


@dataclass
class Request:
    agent: str | None
    path: str | None
    trust: list[str]


def job(job: Job) -> None:
    request = Request(**checked(Request, {key: job.values[key] for key in Request.__match_args__}))
    path = Path(request.path or ("agent.onnx" if request.agent else "moves.txt")).expanduser()
    encoding = typed_encoding(job)
    trust = [*request.trust, *foreign_modules(filter(None, [job.values["game"], encoding]))]
    game = build_game(job.values["game"], trust)
    if path.exists():
        raise UserError(f"{path} already exists; choose another path=")
    if request.agent is None:
        print(_export_labels(game, job.choices["game"], path))
    elif write := WRITERS.get(path.suffix.lower()):
        is_named = any(key.partition(".")[0] == "game" for key in job.typed)
        agent = load_consented(request.agent, game if is_named else None, trust, encoding=encoding)
        print(write(request.agent, agent, path))
    else:
        raise UserError(
            f"an agent cannot be written as {path}; give a path= that ends in .onnx or .html"
        )


def _export_labels(game: BaseGame[Any], name: str, path: Path) -> str:
    if path.suffix.lower() in WRITERS:
        raise UserError(f"{path} is for an agent; name its run with agent=")
    if not isinstance(game, Game):
        raise UserError(f"game={name} has no solver; choose a small board game")
    rows = solved_moves(game)
    write_labelled(path, game, rows)
    return f"Wrote {len(rows.states):,} positions to {path}"

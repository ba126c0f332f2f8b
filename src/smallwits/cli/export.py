"""`export`: the solver's labels, in the layout that `data.path` reads."""

from pathlib import Path

from smallwits.config.build import build_game, foreign_modules
from smallwits.config.checks import checked_value
from smallwits.config.compose import Job
from smallwits.core.errors import UserError
from smallwits.core.game import Game
from smallwits.data.labelled_file import write_labelled
from smallwits.data.move_labels import solved_moves


def job(job: Job) -> None:
    path = Path(checked_value("path", job.values["path"], str)).expanduser()
    game = build_game(job.values["game"], foreign_modules([job.values["game"]]))
    if not isinstance(game, Game):
        raise UserError(f"game={job.choices['game']} has no solver; choose a small board game")
    if path.exists():
        raise UserError(f"{path} already exists; choose another path=")
    rows = solved_moves(game)
    write_labelled(path, game, rows)
    print(f"Wrote {len(rows.states):,} positions to {path}")

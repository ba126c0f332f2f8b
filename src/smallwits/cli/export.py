"""`export`: the solver's labels, in the layout that `data.path` reads."""

from pathlib import Path

from smallwits.cli.config import Job
from smallwits.errors import UserError
from smallwits.games import Game
from smallwits.learners.move_file import write_moves
from smallwits.learners.move_labels import solved_moves
from smallwits.training.assembly import build_game, foreign_modules
from smallwits.training.settings import checked_value


def job(job: Job) -> None:
    path = Path(checked_value("path", job.values["path"], str)).expanduser()
    game = build_game(job.values["game"], foreign_modules([job.values["game"]]))
    if not isinstance(game, Game):
        raise UserError(f"game={job.choices['game']} has no solver; choose game=tictactoe")
    if path.exists():
        raise UserError(f"{path} already exists; choose another path=")
    rows = solved_moves(game)
    write_moves(path, game, rows)
    print(f"Wrote {len(rows.states):,} positions to {path}")

"""Kaggle's ConnectX submissions, called as kaggle-environments 1.33 calls them."""

import io
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any

import numpy as np

from smallwits.core.errors import UserError
from smallwits.games.connect4.rules import ConnectFour
from smallwits.outside.code import loading
from smallwits.outside.function import Function, Position

OVERAGE = 60
LIMITS = {
    "episodeSteps": 1000,
    "actTimeout": 2,
    "runTimeout": 1200,
    "agentTimeout": 60,
    "timeout": 2,
}


class Struct(dict[str, Any]):
    """Submissions write both `observation.board` and `observation["board"]`."""

    def __init__(self, **entries: Any) -> None:
        super().__init__(entries)
        self.__dict__ = self


def adapted(submission: Any, game: ConnectFour) -> Function:
    """The submission is a file, or its function. What it prints is dropped."""
    settings: dict[str, Any] = LIMITS | {"columns": game.columns, "rows": game.rows, "inarow": 4}
    if isinstance(submission, Path):
        settings["__raw_path__"] = str(submission)
        submission = _last_callable(submission)
    wanted = submission.__code__.co_argcount if hasattr(submission, "__code__") else None

    def function(position: Position) -> object:
        observation = Struct(
            remainingOverageTime=OVERAGE,
            step=int(np.count_nonzero(position.board)),
            board=(position.board.ravel() % 3).tolist(),  # O's -1 is Kaggle's 2.
            mark=position.player % 3,
        )
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            return submission(*[observation, Struct(**settings)][:wanted])

    return function


def _last_callable(path: Path) -> Any:
    """Whatever it is named, and even if it is a helper or an import."""
    names: dict[str, Any] = {}
    with loading(path):
        exec(compile(path.read_bytes(), path, "exec"), names)
    if not (found := [value for value in names.values() if callable(value)]):
        raise UserError(
            f"{path} defines no function; end it with agent(observation, configuration)"
        )
    return found[-1]

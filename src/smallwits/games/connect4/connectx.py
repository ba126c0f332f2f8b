"""Runs a Kaggle ConnectX submission, calling it exactly as kaggle-environments 1.33 does."""

from pathlib import Path
from typing import Any

import numpy as np

from smallwits.core.errors import UserError
from smallwits.games.connect4.rules import ConnectFour
from smallwits.outside.code import compiled
from smallwits.outside.faults import AnswerError, advice, loading, summary
from smallwits.outside.function import Function, Position

ARCHIVES = ".tar", ".gz", ".tgz", ".zip", ".7z"
OVERAGE = 60
LIMITS = {
    "episodeSteps": 1000,
    "actTimeout": 2,
    "runTimeout": 1200,
    "agentTimeout": 60,
    "timeout": 2,
}


class AttributeDict(dict[str, Any]):
    """A dict whose keys are also attributes, since submissions use both `observation["board"]` and
    `observation.board`.
    """

    def __init__(self, entries: dict[str, Any]) -> None:
        super().__init__(entries)
        self.__dict__ = self

    def __reduce__(self) -> tuple[type, tuple[dict[str, Any]]]:
        # Without this, a pickled or copied instance would lose the link from attributes to keys.
        return AttributeDict, (dict(self),)


def adapted(submission: Any, game: ConnectFour) -> Function:
    """Wraps a submission, given as a file or a function, as a function of one `Position`."""
    settings: dict[str, Any] = LIMITS | {"columns": game.columns, "rows": game.rows, "inarow": 4}
    rule = ""
    if isinstance(submission, Path):
        settings["__raw_path__"] = str(submission)
        *others, (name, submission) = _callables(submission).items()
        rule = f"Kaggle takes a file's last callable for the agent, here {name}" if others else ""
    wanted = submission.__code__.co_argcount if hasattr(submission, "__code__") else None

    def function(position: Position) -> object:
        observation = {
            "remainingOverageTime": OVERAGE,
            "step": int(np.count_nonzero(position.board)),
            "board": (position.board.ravel() % 3).tolist(),  # Our -1 for O becomes Kaggle's 2.
            "mark": position.player % 3,
        }
        try:
            column = submission(*[AttributeDict(observation), AttributeDict(settings)][:wanted])
        except Exception as error:
            if not rule:
                raise
            raise AnswerError(f"raised {summary(error)}", f"{advice(error)} ({rule})") from error
        if type(column) is not int:
            fix = "Kaggle forfeits the game for anything but a Python int, so return int(column)"
            shown = f"answered {column!r:.60}, of type {type(column).__name__}"
            raise AnswerError(shown, f"{fix} ({rule})" if rule else fix)
        return column

    return function


def _callables(path: Path) -> dict[str, Any]:
    """Runs the file, and returns every callable that it defines or imports, in order, by name."""
    if path.name.lower().endswith(ARCHIVES):
        raise UserError(f"{path.name} is an archive; unpack it, and name kaggle:FOLDER/main.py")
    names: dict[str, Any] = {}
    with loading(path.name):
        exec(compiled(path), names)
    if not (found := {name: value for name, value in names.items() if callable(value)}):
        raise UserError(
            f"{path.name} defines no function; end it with agent(observation, configuration)"
        )
    return found

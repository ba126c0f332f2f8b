"""Turns a fault in a user's agent into a one-line error that shows the position."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from smallwits.core.errors import UserError
from smallwits.core.game import Game, State, seat_name

MOVE_SECONDS = 30.0
"""The default time limit for one move."""
TAKES = "it gets one argument, which has .board, .player, .legal_moves and .observation"
ADVICE = {
    "'Position'": TAKES,
    "not Position": TAKES,
    "/kaggle_simulations/": "that folder exists only on Kaggle, so name the submission's own,"
    " as in os.path.dirname(configuration['__raw_path__'])",
    "EOF when reading": "an agent cannot ask for input; move that under"
    " `if __name__ == '__main__':`",
    "No such file": "a path starts from where you typed the command, so for a file beside the"
    " agent's, use Path(__file__).with_name(NAME)",
}
"""Maps words in an exception's message to the likely fix."""
OUR_FOLDER, STANDARD_LIBRARY = Path(__file__).parents[1], str(Path(traceback.__file__).parent)


class AnswerError(Exception):
    """The agent gave an invalid answer. The arguments are what it did, and how to fix that."""


class Overtime(BaseException):
    """The agent ran out of time. The arguments are the limit, and then any advice.

    It is a BaseException, so that an agent's `except Exception` does not catch it.
    """


FAULTS = Exception, SystemExit, Overtime


def blame(name: str, fault: BaseException, game: Game, state: State) -> UserError:
    """The error to show for a fault. `state` is the one position that the agent was asked about."""
    place = where(game, state)
    if isinstance(fault, AnswerError):
        return UserError(f"{name} {fault.args[0]}, {place}; {fault.args[1]}")
    if isinstance(fault, Overtime):
        seconds, *fixes = fault.args
        fix = ", or ".join([*fixes, "if it is only slow, raise move_seconds"])
        return UserError(f"{name} gave no answer within {seconds} s, {place}; {fix}")
    if isinstance(fault, UserError):
        cause, separator, fix = str(fault).partition("; ")
        return UserError(f"{cause}, {place}{separator}{fix}")
    return UserError(f"{name} raised {summary(fault)}, {place}; {advice(fault)}")


def where(game: Game, state: State) -> str:
    return f"in {game.render_line(state)} with {seat_name(game.player(state).item())} to move"


def advice(fault: BaseException) -> str:
    return next((fix for words, fix in ADVICE.items() if words in str(fault)), "fix that error")


def summary(error: BaseException) -> str:
    """An exception's type and message, and the last line of the user's code in its traceback."""
    frames = [it for it in traceback.extract_tb(error.__traceback__) if is_users(it.filename)]
    place = f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno})" if frames else ""
    kind, message = type(error).__name__, " ".join(str(error).split())
    return f"{kind}: {message:.200}{place}" if message else f"{kind}{place}"


def is_users(file: str) -> bool:
    """Whether a source file is the user's, and not from smallwits, Python or a library."""
    is_installed = not {"site-packages", "dist-packages"}.isdisjoint(Path(file).parts)
    is_library = is_installed or file.startswith(("<frozen", STANDARD_LIBRARY))
    return not (is_library or Path(file).is_relative_to(OUR_FOLDER))


@contextmanager
def loading(source: object) -> Iterator[None]:
    """Turns any fault that occurs while loading a user's code into a UserError."""
    try:
        yield
    except UserError:
        raise
    except FAULTS as fault:
        raise UserError(f"loading {source} raised {summary(fault)}; {advice(fault)}") from fault

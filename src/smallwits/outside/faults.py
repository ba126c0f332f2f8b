"""Whatever goes wrong in someone's agent, as one line with the position."""

import signal
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from smallwits.core.errors import UserError
from smallwits.core.game import Game, State, seat_name

MOVE_SECONDS = 30.0
OURS = Path(__file__).parents[1]


class AnswerError(Exception):
    """Takes what the agent did, and the fix."""


class Overtime(BaseException):
    """It is no Exception, so that an agent which catches those is stopped all the same."""


FAULTS = Exception, SystemExit, Overtime


def blame(name: str, fault: BaseException, game: Game, state: State) -> UserError:
    """`state` is the one position that the agent was asked about."""
    where = f"in {game.render_line(state)} with {seat_name(game.player(state).item())} to move"
    if isinstance(fault, AnswerError):
        return UserError(f"{name} {fault.args[0]}, {where}; {fault.args[1]}")
    if isinstance(fault, Overtime):
        fix = "if it is only slow, raise move_seconds"
        return UserError(f"{name} gave no answer within {fault} s, {where}; {fix}")
    if isinstance(fault, UserError):
        return UserError(f"{fault}, {where}")
    return UserError(f"{name} raised {summary(fault)}, {where}; mend that")


def summary(error: BaseException) -> str:
    """Its kind and message, and the line of the user's code that it came through."""
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not (Path(frame.filename).is_relative_to(OURS) or _is_library(frame.filename))
    ]
    place = f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno})" if frames else ""
    message = " ".join(str(error).split())
    return f"{type(error).__name__}{message and ': '}{message:.200}{place}"


def _is_library(file: str) -> bool:
    return file.startswith(("<frozen", str(Path(traceback.__file__).parent))) or "-packages" in file


@contextmanager
def time_limit(seconds: float | None) -> Iterator[Callable[[], object]]:
    """Gives the function that starts the clock anew. Only Unix's main thread can have one."""
    on_main = threading.current_thread() is threading.main_thread()
    if not (seconds and on_main and hasattr(signal, "setitimer")):
        yield lambda: None
        return

    def ring(*_: object) -> None:
        raise Overtime(f"{seconds:g}")

    theirs = signal.setitimer(signal.ITIMER_REAL, 0)
    handler = signal.signal(signal.SIGALRM, ring)
    try:
        # It rings again, in case a bare `except:` swallowed the first.
        yield lambda: signal.setitimer(signal.ITIMER_REAL, seconds, 1)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, handler)
        signal.setitimer(signal.ITIMER_REAL, *theirs)

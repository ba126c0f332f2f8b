"""Whatever goes wrong in someone's agent, as one line with the position."""

import operator
import signal
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from smallwits.core.errors import UserError
from smallwits.core.game import Game, State, seat_name

MOVE_SECONDS = 30.0
TAKES = "it gets one argument, which has .board, .player and .legal_moves"
OURS = Path(__file__).parents[1]


class AnswerError(Exception):
    """Takes what the agent did, and the fix."""


class Overtime(BaseException):
    """Takes the limit, and any advice. An agent that catches every Exception still gets this."""


FAULTS = Exception, SystemExit, Overtime


def blame(name: str, fault: BaseException, game: Game, state: State) -> UserError:
    """`state` is the one position that the agent was asked about."""
    where = f"in {game.render_line(state)} with {seat_name(game.player(state).item())} to move"
    if isinstance(fault, AnswerError):
        return UserError(f"{name} {fault.args[0]}, {where}; {fault.args[1]}")
    if isinstance(fault, Overtime):
        seconds, *advice = fault.args
        fix = ", or ".join([*advice, "if it is only slow, raise move_seconds"])
        return UserError(f"{name} gave no answer within {seconds} s, {where}; {fix}")
    if isinstance(fault, UserError):
        cause, _, fix = str(fault).partition("; ")
        return UserError(f"{cause}, {where}{fix and '; '}{fix}")
    fix = TAKES if "'Position'" in str(fault) else "mend that"
    return UserError(f"{name} raised {summary(fault)}, {where}; {fix}")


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
def time_limit(seconds: float | None) -> Iterator[Callable[[Callable[[Any], Any], Any], Any]]:
    """Gives `timed(function, argument)`. Only Unix's main thread can have a limit."""
    on_main = threading.current_thread() is threading.main_thread()
    if not (seconds and on_main and hasattr(signal, "setitimer")):
        yield operator.call
        return
    rung: list[Overtime] = []

    def ring(*_: object) -> None:
        rung.append(Overtime(f"{seconds:g}"))
        raise rung[0]

    def timed(function: Callable[[Any], Any], argument: Any) -> Any:
        # A bare `except:` may swallow it. So it rings again, and a late answer does not count.
        signal.setitimer(signal.ITIMER_REAL, seconds, 1)
        answer = function(argument)
        if rung:
            raise rung[0]
        return answer

    theirs = signal.setitimer(signal.ITIMER_REAL, 0)
    handler = signal.signal(signal.SIGALRM, ring)
    try:
        yield timed
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, handler)
        signal.setitimer(signal.ITIMER_REAL, *theirs)

"""Runs a user's code with its own modules, with no input or output, and with a time limit."""

import os
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import ExitStack, redirect_stderr, redirect_stdout
from functools import cache
from pathlib import Path
from typing import Any, Literal, TextIO, TypeVar

from smallwits.outside.faults import Overtime
from smallwits.outside.modules import OwnModules

Result = TypeVar("Result")
_lock = threading.RLock()
"""A guard swaps sys.stdout and sys.modules process-wide, so threads must take turns."""


class Guard:
    """The context that a user's code runs in. Re-entry is cheap, so it can be held for a game."""

    def __init__(self, name: str, seconds: float | None, modules: OwnModules | None) -> None:
        self.name, self.seconds, self.modules = name, seconds, modules
        self._depth, self._undo = 0, ExitStack()
        self._has_alarm, self._has_rung = False, False

    def __enter__(self) -> None:
        _lock.acquire()
        self._depth += 1
        if self._depth > 1:
            return
        self._undo.enter_context(redirect_stdout(_nowhere("w")))
        self._undo.enter_context(redirect_stderr(_nowhere("w")))
        self._undo.callback(setattr, sys, "stdin", sys.stdin)
        sys.stdin = _nowhere("r")  # Otherwise `input` would wait for ever, with its prompt unseen.
        if self.modules:
            self._undo.enter_context(self.modules.installed())
        # The time limit uses SIGALRM, which works only on Unix and in the main thread.
        on_main = threading.current_thread() is threading.main_thread()
        self._has_alarm = bool(self.seconds and on_main and hasattr(signal, "setitimer"))
        if self._has_alarm:
            timer = signal.setitimer(signal.ITIMER_REAL, 0)
            self._undo.callback(signal.setitimer, signal.ITIMER_REAL, *timer)
            handler = signal.signal(signal.SIGALRM, self._ring)
            self._undo.callback(signal.signal, signal.SIGALRM, handler)

    def __exit__(self, *_: object) -> None:
        self._depth -= 1
        try:
            if not self._depth:
                self._undo.close()
        finally:
            _lock.release()

    def call(self, function: Callable[[Any], Result], argument: Any) -> Result:
        """Calls the function inside the guard. Raises Overtime if it exceeds the time limit."""
        with self:
            if not self._has_alarm:
                return function(argument)
            # A bare `except:` in the agent may swallow Overtime. So the alarm repeats each second,
            # and an answer that comes after it is refused.
            self._has_rung = False
            signal.setitimer(signal.ITIMER_REAL, self.seconds or 0, 1)
            try:
                answer = function(argument)
            finally:
                signal.setitimer(signal.ITIMER_REAL, 0)
            if self._has_rung:
                self._ring()
            return answer

    def _ring(self, *_: object) -> None:
        self._has_rung = True
        raise Overtime(f"{self.seconds:g}")


@cache
def _nowhere(mode: Literal["r", "w"]) -> TextIO:
    """The null device, as a real file: some code uses `sys.stdout.buffer` or `fileno()`."""
    return Path(os.devnull).open(mode, encoding="utf-8")

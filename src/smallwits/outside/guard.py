"""Runs someone's code with its own modules, its printing dropped, and a limit on each move."""

import os
import signal
import threading
from collections.abc import Callable
from contextlib import ExitStack, redirect_stderr, redirect_stdout
from functools import cache
from pathlib import Path
from typing import Any, TextIO, TypeVar

from smallwits.outside.faults import Overtime
from smallwits.outside.modules import OwnModules

Result = TypeVar("Result")
_lock = threading.RLock()  # What a guard replaces, it replaces for every thread.


class Guard:
    """Entering it again inside itself costs nothing, so a caller may hold it for a whole game."""

    def __init__(self, name: str, seconds: float | None, modules: OwnModules | None) -> None:
        self.name, self.seconds, self.modules = name, seconds, modules
        self._depth, self._undo = 0, ExitStack()
        self._has_alarm, self._has_rung = False, False

    def __enter__(self) -> None:
        _lock.acquire()
        self._depth += 1
        if self._depth > 1:
            return
        self._undo.enter_context(redirect_stdout(_nowhere()))
        self._undo.enter_context(redirect_stderr(_nowhere()))
        if self.modules:
            self._undo.enter_context(self.modules.installed())
        # Only Unix's main thread can be interrupted.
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
        """Raises Overtime if it takes too long."""
        with self:
            if not self._has_alarm:
                return function(argument)
            # A bare `except:` may swallow it. So it rings again, and a late answer does not count.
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
def _nowhere() -> TextIO:
    """A real file, since some code asks `sys.stdout` for its buffer or its number."""
    return Path(os.devnull).open("w", encoding="utf-8")

"""Puts off Ctrl-C and SIGTERM until the trainer can save."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class Stopped(KeyboardInterrupt):
    """A signal ended the run, which was saved. As a KeyboardInterrupt it ends a sweep too."""

    def __init__(self, signal_number: int, folder: Path) -> None:
        super().__init__(signal_number, folder)
        self.signal_number, self.folder = signal_number, folder


@contextmanager
def deferred_signals() -> Iterator[list[int]]:
    """Yields the list of signals received so far."""
    received: list[int] = []
    can_handle = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if can_handle else ()
    previous = {n: signal.signal(n, lambda number, _: received.append(number)) for n in numbers}
    try:
        yield received
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)

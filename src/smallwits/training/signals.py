"""Handles Ctrl-C, SIGTERM and their like, so that a run is saved before it stops."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NoReturn

REQUEUE = getattr(signal, "SIGUSR2", None)
"""The signal with which Slurm tells a submitit job that its time is up."""
STOPS = signal.SIGINT, signal.SIGTERM, REQUEUE, getattr(signal, "SIGBREAK", None)
STANDARD_ERROR = 2


class Stopped(KeyboardInterrupt):
    """A signal ended the run, which was saved. As a KeyboardInterrupt it ends a sweep too."""

    def __init__(self, signal_number: int, folder: Path) -> None:
        super().__init__(signal_number, folder)
        self.signal_number, self.folder = signal_number, folder


@contextmanager
def deferred_signals() -> Iterator[list[int]]:
    """Defers Ctrl-C and other stop signals, and yields a list of those received.

    A second Ctrl-C quits at once.
    """
    received: list[int] = []

    def defer(number: int, _: object) -> None:
        if number == signal.SIGINT:
            if number in received:
                _say("Quit without saving. Any earlier checkpoint stays.")
                raise KeyboardInterrupt
            _say("Saving once this step is done. Ctrl-C again quits at once.")
        received.append(number)

    can_handle = threading.current_thread() is threading.main_thread()
    numbers = {number for number in STOPS if number and can_handle}
    if _requeues():  # A cluster sends SIGTERM first, and submitit ignores it on purpose.
        numbers.discard(signal.SIGTERM)
    previous = {number: signal.signal(number, defer) for number in numbers}
    try:
        yield received
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def interrupt_on_stop() -> None:
    """From now on SIGTERM and SIGHUP act as Ctrl-C does, so that clean-ups run."""

    def interrupt(number: int, _: object) -> None:
        raise Stopped(number, Path())

    for number in signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM):
        on_main = threading.current_thread() is threading.main_thread()
        if on_main and signal.getsignal(number) is signal.SIG_DFL:
            signal.signal(number, interrupt)


def stop(received: list[int], folder: Path) -> NoReturn:
    """Ends the run once it is saved. On a cluster, submitit's handler queues the job again."""
    if REQUEUE and REQUEUE in received and _requeues():
        signal.raise_signal(REQUEUE)
    raise Stopped(received[0], folder)


def _requeues() -> bool:
    """Whether submitit is handling SIGUSR2, to queue the Slurm job again when its time is up."""
    return REQUEUE is not None and callable(signal.getsignal(REQUEUE))


def _say(words: str) -> None:
    # A signal handler may run in the middle of a `print`, so it must not call `print` itself.
    with suppress(OSError):
        os.write(STANDARD_ERROR, f"\n{words}\n".encode())

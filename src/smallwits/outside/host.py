"""Runs a user's agent in a process of its own, where no fault of its can reach anything else."""

import os
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from time import monotonic
from typing import Any, NamedTuple, Self

from smallwits.core.errors import UserError
from smallwits.outside.faults import advice, summary
from smallwits.outside.randomness import seed_globals
from smallwits.runtime.processes import CONTEXT, become_quiet_child, kill

LOAD_SECONDS = 10.0
"""Loading an agent may take this much longer than a move."""
CALLS_AT_ONCE = 200
"""After a crash, the calls that were sent and not answered are sent again."""
MOST_RESTARTS, MOST_LOST_SECONDS = 3, 30.0
"""An agent is given up once its hangs and crashes have reached both of these."""


class Fault(NamedTuple):
    """Takes the place of an answer."""

    message: str
    is_fatal: bool = False
    """True if the process hung or died. Its message then lacks the position, and the fix."""


class Host:
    """Calls the methods of a server object that lives in a child process.

    A process that hangs or dies is replaced at the next call.
    """

    def __init__(self, new_server: Callable[[], object], move_seconds: float, seed: int) -> None:
        self.new_server, self.move_seconds, self.seed = new_server, move_seconds, seed
        self._child: tuple[BaseProcess, Connection] | None = None
        self.restarts, self._lost_seconds = 0, 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop()

    @property
    def is_running(self) -> bool:
        return self._child is not None

    @property
    def is_hopeless(self) -> bool:
        return self.restarts >= MOST_RESTARTS and self._lost_seconds >= MOST_LOST_SECONDS

    def start(self) -> Fault | None:
        """Loads the agent, unless it is running already."""
        if self._child:
            return None
        started, (ours, theirs) = monotonic(), CONTEXT.Pipe()
        seed = self.seed + self.restarts
        process = CONTEXT.Process(target=_serve, args=(self.new_server, theirs, seed))  # type: ignore[attr-defined]
        process.start()
        theirs.close()
        self._child = process, ours
        fault = self._receive(self.move_seconds + LOAD_SECONDS)
        if self.restarts:
            self._lost_seconds += monotonic() - started
        if not fault:
            return None
        self._stop()
        return Fault(f"while loading, it {fault.message}") if fault.is_fatal else fault

    def ask(self, method: str, *arguments: object, is_loading: bool = False) -> Any:
        """The method's result, or a `Fault`."""
        return next(self.ask_each(method, [arguments], LOAD_SECONDS if is_loading else 0))

    def ask_each(
        self, method: str, calls: Sequence[tuple[object, ...]], extra_seconds: float = 0
    ) -> Iterator[Any]:
        """`ask` for each tuple of arguments, without waiting for one answer to send the next."""
        done = 0
        while done < len(calls):
            if fault := self.start():
                yield from [fault] * (len(calls) - done)
                return
            assert self._child
            stop = min(len(calls), done + CALLS_AT_ONCE)
            with suppress(OSError):  # If the process has died, `_receive` says how.
                self._child[1].send((method, calls[done:stop]))
            while self._child and done < stop:
                done += 1
                yield self._receive(self.move_seconds + extra_seconds)

    def _receive(self, seconds: float) -> Any:
        assert self._child
        (process, connection), started = self._child, monotonic()
        try:
            if connection.poll(seconds):
                return connection.recv()
            what = f"gave no answer within {seconds:g} s"
        except (EOFError, OSError):
            process.join(1)
            what = f"ended its process, with status {process.exitcode}"
        self._stop()
        self.restarts += 1
        self._lost_seconds += monotonic() - started
        return Fault(what, is_fatal=True)

    def _stop(self) -> None:
        if self._child:
            (process, connection), self._child = self._child, None
            assert process.pid
            if process.is_alive():
                kill(process.pid)
            with suppress(
                OSError, AttributeError
            ):  # Those that it started before it died, on Unix.
                os.killpg(process.pid, signal.SIGKILL)
            process.join()
            connection.close()


def _serve(new_server: Callable[[], object], connection: Connection, seed: int) -> None:
    become_quiet_child()
    if hasattr(os, "setsid"):
        os.setsid()
    seed_globals(seed)  # A fork copies their states, so every process would draw the same numbers.
    server = _attempt(new_server)
    connection.send(server if isinstance(server, Fault) else None)
    while True:
        method, calls = connection.recv()
        for arguments in calls:
            connection.send(_attempt(getattr(server, method), *arguments))


def _attempt(function: Callable[..., object], *arguments: object) -> object:
    try:
        return function(*arguments)
    except UserError as error:
        return Fault(str(error))
    except BaseException as error:
        return Fault(f"it raised {summary(error)}; {advice(error)}")

"""Runs a referee's tasks on every core. Threads would not do, since its work is in Python."""

import multiprocessing
from collections.abc import Callable, Hashable, Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from typing import Any, TypeVar

from smallwits.core.errors import UserError
from smallwits.league.referee import Referee
from smallwits.runtime.parallel import CORES
from smallwits.runtime.processes import CONTEXT, become_quiet_child, kill
from smallwits.runtime.progress import counting

Key = TypeVar("Key", bound=Hashable)
Result = TypeVar("Result")
_referee: Referee[Any]
"""In a worker. It is passed once and not with each task, so that its game is solved once."""


def on_every_core(
    referee: Referee[Any],
    method: Callable[..., Result],
    tasks: Mapping[Key, tuple[object, ...]],
    activity: str,
    unit: str,
) -> Iterator[tuple[Key, Result]]:
    """Calls `method(referee, *arguments)` for each task, and yields the results as they come."""
    if not tasks:
        return
    others = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(min(CORES, len(tasks)), CONTEXT, _start, (referee,))
    try:
        keys = {pool.submit(_call, method, *arguments): key for key, arguments in tasks.items()}
        with counting(activity, len(tasks), unit) as add:
            for future in as_completed(keys):
                yield keys[future], future.result()
                add(1)
    except BrokenProcessPool:
        raise UserError("a worker was killed, perhaps for want of memory; run it again") from None
    finally:
        workers = set(multiprocessing.active_children()) - others
        pool.shutdown(wait=False, cancel_futures=True)
        for pid in filter(None, (worker.pid for worker in workers)):
            kill(pid)  # After a stop, a worker may be minutes from the end of its task.


def _start(referee: Referee[Any]) -> None:
    global _referee
    _referee = referee
    become_quiet_child()


def _call(method: Callable[..., Result], *arguments: object) -> Result:
    return method(_referee, *arguments)

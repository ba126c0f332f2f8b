"""Spreads work over the cores. Threads suffice, as PyTorch and our kernels release the GIL."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import torch

Item = TypeVar("Item")
Result = TypeVar("Result")
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
WORKERS = min(CORES, 8)


def in_parallel(work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """Yields `work(item)` in order. Only a few are computed in advance, to bound the memory."""
    if len(items) < 2:
        yield from map(work, items)
        return
    threads, started = torch.get_num_threads(), deque[Future[Result]]()
    try:
        with ThreadPoolExecutor(WORKERS, initializer=torch.set_num_threads, initargs=(1,)) as pool:
            for item in items:
                started.append(pool.submit(work, item))
                if len(started) > 2 * WORKERS:
                    yield started.popleft().result()
            yield from (future.result() for future in started)
    finally:
        torch.set_num_threads(threads)  # The workers' `set_num_threads(1)` is process-wide.

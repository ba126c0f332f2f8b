"""Starts and ends child processes, for work that threads cannot share or must not share."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from contextlib import suppress

import psutil
import torch

CONTEXT = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
"""A fork takes milliseconds, where importing PyTorch again takes seconds. It is safe on Linux."""


def become_quiet_child() -> None:
    """Makes this child process silent and single-threaded. It leaves Ctrl-C to its parent."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    torch.set_num_threads(1)
    gc.freeze()  # Or each garbage collection would copy the memory that it shares with its parent.
    sys.stdout = sys.stderr = open(os.devnull, "w", encoding="utf-8")  # noqa: PTH123, SIM115
    for descriptor in 1, 2:
        os.dup2(sys.stdout.fileno(), descriptor)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def kill(pid: int) -> None:
    """Kills a process, and every process that it has started."""
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(pid)
        for doomed in [*process.children(recursive=True), process]:
            with suppress(psutil.NoSuchProcess):
                doomed.kill()


def _end_with_parent() -> None:
    """Without this, a child that hangs would outlive a parent that is killed."""
    if parent := multiprocessing.parent_process():
        parent.join()
        kill(os.getpid())

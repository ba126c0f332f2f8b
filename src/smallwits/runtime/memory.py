"""Turns running out of memory into a one-line error, in advance where that is possible."""

from collections.abc import Iterator
from contextlib import contextmanager

import psutil
import torch

from smallwits.core.errors import UserError

FLOAT_BYTES = 4
PLAIN_MEMORY_ERRORS = "DefaultCPUAllocator", "bad_alloc", "MPS backend out of memory"
"""When the memory of the CPU or an Apple GPU runs out, PyTorch raises a plain RuntimeError."""


def require_memory(floats: int, what: str, fix: str = "lower it, or use a smaller model") -> None:
    """Raises UserError if `floats` float32 values exceed the memory. `what` names their use."""
    process, room = psutil.Process(), psutil.virtual_memory().total
    if hasattr(process, "rlimit") and (limit := process.rlimit(psutil.RLIMIT_AS)[0]) > 0:
        room = min(room, limit - process.memory_info().vms)
    if (need := FLOAT_BYTES * floats) > room:
        raise UserError(
            f"{what} needs over {need / 1e9:.1f} GB of memory, and there is {room / 1e9:.1f}; {fix}"
        )


@contextmanager
def memory_errors() -> Iterator[None]:
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        is_plain = any(words in str(error) for words in PLAIN_MEMORY_ERRORS)
        if not (is_plain or isinstance(error, MemoryError | torch.OutOfMemoryError)):
            raise
        raise UserError(
            "out of memory; use a smaller model or learner.batch_size, or fewer games at once"
        ) from error

"""What a job needs because it is one of many, perhaps in a process of its own."""

import os
import signal
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from smallwits.core.errors import UserError, error_line
from smallwits.run_files import FAILURE_NOTE, RESULT


@contextmanager
def sweep_job(folder: Path, overrides: Sequence[str], launcher: int) -> Iterator[None]:
    """Notes a failure in the job's folder, for `report`. Hydra goes on with the other jobs."""
    if os.getppid() == launcher:
        _end_with(launcher)
    note = folder / FAILURE_NOTE
    note.unlink(missing_ok=True)
    try:
        yield
    except Exception as error:
        reason = str(error) if isinstance(error, UserError) else repr(error)
        folder.mkdir(exist_ok=True)
        if not (folder / RESULT).exists():  # Or the folder is another job's, and it is fine.
            note.write_text(f"{' '.join(overrides)}: {reason}\n", encoding="utf-8")
        print(error_line(UserError(f"job {folder.name}: {reason}")), file=sys.stderr)
        if isinstance(error, UserError):
            raise UserError(f"not every job finished; the first to fail was {folder}") from None
        raise


@cache
def _end_with(launcher: int) -> None:
    """joblib's workers would outlive a killed sweep, and keep its folders locked."""

    def watch() -> None:
        while True:
            time.sleep(0.2)
            if os.getppid() != launcher:
                # The first saves the run; a later one ends us.
                os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=watch, daemon=True).start()

"""Extends Hydra's sweeps: sets Optuna's defaults, records failures and stops orphaned workers."""

import multiprocessing
import signal
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import psutil

from smallwits.core.errors import UserError, error_line
from smallwits.core.run_files import FAILURE_NOTE, RESULT


def with_tuning_defaults(arguments: Sequence[str]) -> list[str]:
    """Makes Optuna go on after a failed trial, and seeds it so that a command can be repeated."""
    given = dict(argument.lstrip("+").partition("=")[::2] for argument in arguments)
    if given.get("hydra/sweeper") != "optuna":
        return [*arguments]
    if given.get("objective", "") in ("", "null"):
        raise UserError("tuning needs a metric to minimize; in train, add objective=audit/mistakes")
    usual = {"hydra.sweeper.max_failure_rate": 1}
    if "hydra/sweeper/sampler" not in given:  # Not every sampler has a seed.
        usual["hydra.sweeper.sampler.seed"] = 0
    return [*arguments, *(f"{key}={value}" for key, value in usual.items() if key not in given)]


@contextmanager
def storage_errors() -> Iterator[None]:
    """Explains a database that Optuna cannot use. SQLAlchemy is optional, so it is not imported."""
    try:
        yield
    except Exception as error:
        lacks_driver = str(error).startswith("Failed to import DB access module")
        if not (lacks_driver or type(error).__module__ == "sqlalchemy.exc"):
            raise
        cause = str(error.__cause__ or error).partition("\n")[0]
        raise UserError(
            f"cannot use hydra.sweeper.storage ({cause}); give a database whose driver is"
            " installed, such as sqlite:///study.db in a folder that exists"
        ) from error


@contextmanager
def sweep_job(folder: Path, overrides: Sequence[str], launcher: int) -> Iterator[None]:
    """Notes a failure in the job's folder, for `report`. Hydra goes on with the other jobs."""
    if (parent := multiprocessing.parent_process()) and parent.pid == launcher:
        _end_with(launcher)
    note = folder / FAILURE_NOTE
    note.unlink(missing_ok=True)
    try:
        yield
    except Exception as error:
        reason = str(error) if isinstance(error, UserError) else repr(error)
        folder.mkdir(exist_ok=True)
        if not (folder / RESULT).exists():  # Never mark another job's finished run as failed.
            note.write_text(f"{' '.join(overrides)}: {reason}\n", encoding="utf-8")
        print(error_line(UserError(f"job {folder.name}: {reason}")), file=sys.stderr)
        if isinstance(error, UserError):
            raise UserError(f"not every job finished; the first to fail was {folder}") from None
        raise


@cache
def _end_with(launcher: int) -> None:
    """Stops this joblib worker if the sweep's process dies, so that it releases its run's lock."""

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(launcher)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.2)
        while True:
            signal.raise_signal(signal.SIGTERM)  # The first saves the run; a later one exits.
            time.sleep(0.2)

    threading.Thread(target=watch, daemon=True).start()

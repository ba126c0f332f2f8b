"""The one place that writes to a run's folder."""

import json
import os
import subprocess
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

import filelock

from smallwits.core.errors import UserError
from smallwits.core.metrics import Report
from smallwits.core.run_files import FORMAT_VERSION, LOCK, RESULT

READER_SECONDS = 5
"""How long a rename waits for a reader to close the old file, on Windows."""
LOCK_WAIT_SECONDS = 0.2
"""How long a run waits for its lock, which `is_locked` may be holding for a moment."""
_probing = threading.Lock()  # Without this, two `is_locked` calls could see each other's lock.


class RunWriter:
    """Writes a run's files, and stops if the locked folder has been moved, deleted or replaced."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._lock = folder, (folder / LOCK).stat()

    def replace(self, name: str, contents: bytes) -> None:
        """Replaces a file atomically: a crash leaves either the old file or the whole new one."""
        with self.writing(name) as path:
            draft = path.with_name(f".{path.name}.part")
            path.parent.mkdir(parents=True, exist_ok=True)
            draft.unlink(missing_ok=True)
            try:
                with draft.open("xb") as file:
                    file.write(contents)
                    file.flush()
                    os.fsync(file.fileno())
                self._check_held()
                _rename(draft, path)
            finally:
                draft.unlink(missing_ok=True)

    def append(self, name: str, contents: bytes) -> None:
        with self.writing(name) as path, path.open("ab") as file:
            file.write(contents)

    def remove(self, name: str) -> None:
        with self.writing(name) as path:
            path.unlink(missing_ok=True)

    def write_result(self, report: Report, metadata: Mapping[str, Any]) -> None:
        found = {**report.metrics, **report.details, **metadata}
        result = {"format_version": FORMAT_VERSION, **found, **_provenance()}
        self.replace(RESULT, f"{json.dumps(result, indent=2)}\n".encode())

    @contextmanager
    def writing(self, name: str) -> Iterator[Path]:
        """Gives a file's path, and turns a failure to write it into a one-line error."""
        self._check_held()
        try:
            yield self.folder / name
        except OSError as error:
            raise UserError(
                f"cannot write {self.folder / name}: {error.strerror}; make room or choose another"
                " folder, and resume from the last checkpoint if there is one"
            ) from error

    def _check_held(self) -> None:
        with suppress(FileNotFoundError):
            if os.path.samestat(self._lock, (self.folder / LOCK).stat()):
                return
        raise UserError(
            f"{self.folder} was moved or deleted while in use, so this run has stopped;"
            " resume it from its new place, or start again"
        )


@contextmanager
def locked(folder: Path) -> Iterator[RunWriter]:
    """Locks a run's folder. Where `flock` is supported, the lock is freed if the process dies."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = filelock.FileLock(folder / LOCK).acquire(timeout=LOCK_WAIT_SECONDS)
    except filelock.Timeout:
        raise UserError(
            f"{folder} is in use by another run; wait for it to end,"
            f" or if it has died, delete {folder / LOCK}"
        ) from None
    with lock:
        yield RunWriter(folder)


def is_locked(folder: Path) -> bool:
    """Whether some process is writing to the run."""
    try:
        if (folder / LOCK).exists():
            with _probing, filelock.FileLock(folder / LOCK, timeout=0):
                return False
    except OSError as error:
        return isinstance(error, filelock.Timeout)
    return False


def _rename(draft: Path, path: Path) -> None:
    deadline = time.monotonic() + READER_SECONDS
    while True:
        try:
            draft.replace(path)
            return
        except PermissionError:  # On Windows, while a reader has the old file open.
            if time.monotonic() > deadline:
                raise
            time.sleep(0.05)


def _provenance() -> dict[str, str | None]:
    metadata: dict[str, str | None] = {"git_commit": None}
    for package in ("smallwits", "torch", "numba", "numpy"):
        try:
            metadata[f"version/{package}"] = version(package)
        except PackageNotFoundError:  # A checkout that was never installed.
            metadata[f"version/{package}"] = None
    checkout = Path(__file__).parents[3]
    if (checkout / ".git").exists():
        describe = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
        with suppress(OSError):
            found = subprocess.run(describe, cwd=checkout, capture_output=True, text=True)
            metadata["git_commit"] = found.stdout.strip() or None
    return metadata

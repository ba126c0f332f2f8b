"""Starts and stops training runs. Each is the ordinary `train` command in a subprocess."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from fastapi import HTTPException

from smallwits.core.run_files import CHECKPOINT
from smallwits.training.signals import STOPS
from smallwits.web.runs import modified_at

MAX_RUNNING = 2
SECONDS_TO_SAVE = 30
LOG = "train.log"
# On Windows, SIGTERM kills a process before it can save. Ctrl-Break can be caught instead, but only
# by a process that was started in its own process group.
STOP = getattr(signal, "CTRL_BREAK_EVENT", signal.SIGTERM)
OWN_GROUP = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)
STOPPED_EXIT_CODES = {0 - signal.SIGTERM, *(128 + number for number in STOPS if number)}


@dataclass
class TrainingProcess:
    folder: Path
    budget: int
    process: subprocess.Popen[bytes]
    last_saved: int | None = None
    """The checkpoint's modification time when the process ended, or None while it runs."""

    def __post_init__(self) -> None:
        def record_last_save() -> None:
            self.process.wait()
            self.last_saved = modified_at(self.folder / CHECKPOINT)

        threading.Thread(target=record_last_save, daemon=True).start()

    def is_latest(self) -> bool:
        """False if some other process has trained the run since this one ended."""
        return self.last_saved in (None, modified_at(self.folder / CHECKPOINT))

    @property
    def state(self) -> str:
        code = self.process.poll()
        if code is None:
            return "running"
        return "finished" if code == 0 else "stopped" if code in STOPPED_EXIT_CODES else "failed"

    def failure(self) -> str:
        if (code := self.process.returncode) < 0:
            return f"the training process was killed by signal {-code}"
        lines = (self.folder / LOG).read_text(encoding="utf-8", errors="replace").splitlines()
        return lines[-1].removeprefix("error: ") if lines else f"its exit status was {code}"


class TrainingProcesses:
    def __init__(self) -> None:
        self.by_folder: dict[Path, TrainingProcess] = {}
        self.lock = threading.Lock()

    def running(self) -> list[TrainingProcess]:
        return [
            training for training in list(self.by_folder.values()) if training.state == "running"
        ]

    def start(self, folder: Path, overrides: Sequence[str], budget: int) -> None:
        with self.lock:
            if any(training.folder == folder for training in self.running()):
                raise HTTPException(409, "that run is already training")
            if len(self.running()) >= MAX_RUNNING:
                raise HTTPException(
                    429, f"{MAX_RUNNING} runs are training already; stop one, or wait"
                )
            folder.mkdir(parents=True, exist_ok=True)
            if (folder / LOG).is_symlink():  # A stranger's run could point it at any file.
                (folder / LOG).unlink()
            # With -P and PYTHONPATH, the subprocess gets the same modules as the server.
            command = [sys.executable, "-P", "-m", "smallwits", "train"]
            with (folder / LOG).open("ab") as log:
                process = subprocess.Popen(
                    [*command, *overrides, f"games={budget}"],
                    env=os.environ
                    | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=subprocess.STDOUT,
                    creationflags=OWN_GROUP,
                )
            self.by_folder[folder] = TrainingProcess(folder, budget, process)

    def stop(self, trainings: Sequence[TrainingProcess]) -> None:
        """Asks the processes to save and exit, and waits. Any that takes too long is killed."""
        for training in trainings:
            training.process.send_signal(STOP)
        for training in trainings:
            try:
                training.process.wait(SECONDS_TO_SAVE)
            except subprocess.TimeoutExpired:
                training.process.kill()
                training.process.wait()

    def stop_all(self) -> None:
        self.stop(self.running())

"""Training runs in processes of their own, through the ordinary command."""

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
from smallwits.web.runs import version

MAX_RUNNING = 2
SECONDS_TO_SAVE = 30
LOG = "train.log"
# On Windows SIGTERM kills outright. Ctrl-Break can be caught, by a job in a group of its own.
STOP = getattr(signal, "CTRL_BREAK_EVENT", signal.SIGTERM)
OWN_GROUP = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)
STOPPED = {0 - signal.SIGTERM, *(128 + number for number in STOPS if number)}


@dataclass
class Job:
    folder: Path
    overrides: Sequence[str]
    budget: int
    process: subprocess.Popen[bytes]
    last_saved: int | None = None
    """The version of the checkpoint when it ended."""

    def __post_init__(self) -> None:
        def note_the_end() -> None:
            self.process.wait()
            self.last_saved = version(self.folder / CHECKPOINT)

        threading.Thread(target=note_the_end, daemon=True).start()

    def is_latest(self) -> bool:
        """Whether no other process has trained the run since."""
        return self.last_saved in (None, version(self.folder / CHECKPOINT))

    @property
    def state(self) -> str:
        code = self.process.poll()
        if code is None:
            return "running"
        return "finished" if code == 0 else "stopped" if code in STOPPED else "failed"

    def failure(self) -> str:
        if (code := self.process.returncode) < 0:
            return f"the training process was killed by signal {-code}"
        lines = (self.folder / LOG).read_text(encoding="utf-8", errors="replace").splitlines()
        return lines[-1].removeprefix("error: ") if lines else f"it ended with status {code}"


class Jobs:
    def __init__(self) -> None:
        self.by_folder: dict[Path, Job] = {}
        self.lock = threading.Lock()

    def running(self) -> list[Job]:
        return [job for job in list(self.by_folder.values()) if job.state == "running"]

    def start(self, folder: Path, overrides: Sequence[str], budget: int) -> None:
        with self.lock:
            if any(job.folder == folder for job in self.running()):
                raise HTTPException(409, "that run is already training")
            if len(self.running()) >= MAX_RUNNING:
                raise HTTPException(
                    429, f"{MAX_RUNNING} runs are training already; stop one, or wait"
                )
            folder.mkdir(parents=True, exist_ok=True)
            (folder / LOG).unlink(missing_ok=True)
            # Working in the folder keeps its name out of the command, and -P keeps its files off
            # Python's path. PYTHONPATH gives the job the same modules as the server.
            command = [sys.executable, "-P", "-m", "smallwits", "train", "hydra.run.dir=."]
            with (folder / LOG).open("xb") as log:
                process = subprocess.Popen(
                    [*command, *overrides, f"games={budget}"],
                    cwd=folder,
                    env=os.environ
                    | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=subprocess.STDOUT,
                    creationflags=OWN_GROUP,
                )
            self.by_folder[folder] = Job(folder, overrides, budget, process)

    def stop(self, jobs: Sequence[Job]) -> None:
        """Returns when they have saved and gone."""
        for job in jobs:
            job.process.send_signal(STOP)
        for job in jobs:
            try:
                job.process.wait(SECONDS_TO_SAVE)
            except subprocess.TimeoutExpired:
                job.process.kill()
                job.process.wait()

    def stop_all(self) -> None:
        self.stop(self.running())

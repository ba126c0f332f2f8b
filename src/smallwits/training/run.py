"""The run folder."""

import json
import os
import shutil
import subprocess
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import IO, Any

import filelock
import yaml

from smallwits.config.build import build, part_of
from smallwits.config.run_config import RunConfig
from smallwits.core.errors import UserError
from smallwits.core.game import BaseGame
from smallwits.core.learner import Learner
from smallwits.run_files import CHECKPOINT, CONFIG, EVENTS, RESULT
from smallwits.training.checkpoint import FORMAT_VERSION, Checkpoint, damaged
from smallwits.training.history import Curve, read_curves


@dataclass(frozen=True)
class Run:
    folder: Path

    @classmethod
    def at(cls, path: str | os.PathLike[str]) -> "Run":
        """An existing run, by its folder or its checkpoint."""
        folder = Path(path).expanduser()
        run = cls(folder.parent if folder.name == CHECKPOINT else folder)
        if not run.checkpoint_path.is_file():
            inside = min(run.folder.glob(f"*/{CHECKPOINT}"), default=None)
            example = f", such as {inside.parent}" if inside else ""
            raise UserError(f"there is no {CHECKPOINT} in {path}; name a run's folder{example}")
        return run

    @property
    def checkpoint_path(self) -> Path:
        return self.folder / CHECKPOINT

    @property
    def result_path(self) -> Path:
        return self.folder / RESULT

    @property
    def result(self) -> dict[str, Any]:
        return json.loads(self.result_path.read_text(encoding="utf-8"))

    @property
    def history(self) -> dict[str, Curve]:
        """Each tag's curve."""
        curves = {tag: sorted(points.items()) for tag, points in read_curves(self.folder).items()}
        return {tag: Curve([s for s, _ in c], [v for _, v in c]) for tag, c in curves.items()}

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Holds the folder. The system lets go if the process dies."""
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            lock = filelock.FileLock(self.folder / ".lock").acquire(timeout=0)
        except filelock.Timeout:
            raise UserError(f"{self.folder} is in use by another run; wait for it to end") from None
        with lock:
            yield

    @contextmanager
    def claimed(self, curves_from: "Run | None" = None) -> Iterator[None]:
        """Holds a folder for something new, which may carry on another run's curves."""
        self.check_unused()
        with self.locked():
            self.check_unused()
            for file in curves_from.folder.glob(EVENTS) if curves_from else ():
                shutil.copy(file, self.folder)
            yield

    def check_unused(self) -> None:
        if self.checkpoint_path.exists():
            raise UserError(
                f"{self.folder} already holds a run; choose another folder,"
                f" or continue it with: train resume={self.folder}"
            )
        if self.result_path.exists():
            raise UserError(f"{self.folder} already holds a result; choose another folder")
        if (self.folder / CONFIG).exists():
            try:
                self.read_config()  # Ours, from a run that was killed before its first checkpoint.
            except UserError:
                raise UserError(
                    f"{self.folder} has a {CONFIG} of its own; choose another folder"
                ) from None

    def load(self) -> Checkpoint:
        return Checkpoint.read(self.checkpoint_path)

    def save(self, checkpoint: Checkpoint) -> None:
        with _replacing(self.checkpoint_path) as file:
            checkpoint.write(file)

    @contextmanager
    def restoring(self) -> Iterator[None]:
        """Around `load_state_dict`: contents that do not fit their own config are damage."""
        try:
            yield
        except UserError:
            raise
        except (LookupError, TypeError, AttributeError, ValueError, RuntimeError) as error:
            raise damaged(self.checkpoint_path) from error

    def learner(
        self, trust: Collection[str] = (), game: BaseGame[Any] | None = None
    ) -> Learner[Any]:
        """The learner as last saved, on the CPU. It plays `game` itself, if that is its game."""
        checkpoint = self.load()
        if game is not None and part_of(game) != checkpoint.config.game:
            game = None
        learner = build(replace(checkpoint.config, device="cpu"), trust, game).learner
        with self.restoring():
            learner.load_state_dict(checkpoint.learner)
        return learner

    def write_config(self, config: RunConfig) -> None:
        """For people and reports. The copy that loads and resumes is in the checkpoint."""
        with _replacing(self.folder / CONFIG) as file:
            file.write(config_text(config).encode())

    def read_config(self) -> RunConfig:
        path = self.folder / CONFIG
        try:
            return RunConfig.from_dict(yaml.safe_load(path.read_bytes()))
        except (OSError, AttributeError, yaml.YAMLError):
            raise UserError(f"{path} is missing or damaged; resume the run to write it") from None

    def write_result(self, metrics: Mapping[str, Any]) -> None:
        result = {"format_version": FORMAT_VERSION, **metrics, **_provenance()}
        with _replacing(self.result_path) as file:
            file.write(f"{json.dumps(result, indent=2)}\n".encode())


def config_text(config: RunConfig) -> str:
    return yaml.safe_dump(asdict(config), sort_keys=False, allow_unicode=True)


@contextmanager
def _replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file that is at all times either the old one or the whole new one."""
    draft = path.with_name(f".{path.name}.part")
    draft.unlink(missing_ok=True)
    with draft.open("xb") as file:
        yield file
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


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

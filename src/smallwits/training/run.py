"""`Run`: a training run's folder, with its checkpoint, config, history and result."""

import json
import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import torch
import yaml

from smallwits.config.build import build
from smallwits.config.game_part import part_of
from smallwits.config.run_config import RunConfig
from smallwits.core.errors import UserError, one_of
from smallwits.core.game import BaseGame
from smallwits.core.learner import Learner
from smallwits.core.run_files import CHECKPOINT, CONFIG, HISTORY, RESULT, SNAPSHOTS
from smallwits.runtime.memory import memory_errors
from smallwits.training import migrate
from smallwits.training.checkpoint import Checkpoint, damaged
from smallwits.training.history import Curve, is_foreign, read_curves
from smallwits.training.writer import RunWriter, locked


@dataclass(frozen=True)
class Run:
    folder: Path
    step: int | None = None
    """Selects the snapshot taken after this many games or epochs, and not the last checkpoint."""

    @classmethod
    def at(cls, path: str | os.PathLike[str]) -> "Run":
        """An existing run, by its folder or its checkpoint, or a snapshot of it as FOLDER@STEP."""
        run = cls.named(path)
        if run.checkpoint_path.is_file():
            return run
        if run.step is not None:
            steps = [str(step) for step in run.snapshot_steps()]
            shown = steps if len(steps) <= 6 else [*steps[:3], "...", *steps[-2:]]
            fix = f"choose {one_of(shown)}" if steps else "train it with snapshots=true"
            raise UserError(f"{run.folder} has no snapshot at {run.step}; {fix}")
        inside = min(run.folder.glob(f"*/{CHECKPOINT}"), default=None)
        example = f", such as {inside.parent}" if inside else ""
        raise UserError(f"there is no {CHECKPOINT} in {path}; name a run's folder{example}")

    @classmethod
    def named(cls, name: str | os.PathLike[str]) -> "Run":
        """What a name stands for, whether or not there is such a run."""
        path = Path(name).expanduser()
        folder, at, step = str(path).rpartition("@")
        if at and step.isdecimal() and Path(folder).is_dir() and not path.exists():
            return cls(Path(folder), int(step))
        if path.parent.name == SNAPSHOTS and path.suffix == ".pt" and path.stem.isdecimal():
            return cls(path.parent.parent, int(path.stem))
        return cls(path.parent if path.name == CHECKPOINT else path)

    @property
    def checkpoint_path(self) -> Path:
        return self.folder / (CHECKPOINT if self.step is None else snapshot_name(self.step))

    def snapshot_steps(self) -> list[int]:
        stems = (path.stem for path in self.folder.glob(f"{SNAPSHOTS}/*.pt"))
        return sorted(int(stem) for stem in stems if stem.isdecimal())

    @property
    def result_path(self) -> Path:
        return self.folder / RESULT

    @property
    def result(self) -> dict[str, Any]:
        return migrate.result(json.loads(self.result_path.read_bytes()))

    @property
    def history(self) -> dict[str, Curve]:
        """Each metric's training curve, by the metric's name."""
        curves = {tag: sorted(points.items()) for tag, points in read_curves(self.folder).items()}
        return {tag: Curve([s for s, _ in c], [v for _, v in c]) for tag, c in curves.items()}

    @contextmanager
    def claimed(self) -> Iterator[RunWriter]:
        """Locks the folder for a new run or result, and refuses one that is already in use."""
        self.check_unused()
        with locked(self.folder) as writer:
            self.check_unused()
            yield writer

    def check_unused(self, *other_files: str) -> None:
        if self.checkpoint_path.exists():
            raise UserError(
                f"{self.folder} already holds a run; choose another folder,"
                f" or continue it with: train resume={self.folder}"
            )
        if self.result_path.exists():
            raise UserError(f"{self.folder} already holds a result; choose another folder")
        if is_foreign(self.folder / HISTORY):
            raise UserError(f"{self.folder} has a {HISTORY} of its own; choose another folder")
        for name in other_files:
            if (self.folder / name).exists():
                raise UserError(f"{self.folder} has a {name} already; choose another folder")
        if (self.folder / CONFIG).exists():
            try:
                # A valid config is from a run killed before its first checkpoint: safe to replace.
                self.read_config()
            except UserError:
                raise UserError(
                    f"{self.folder} has a {CONFIG} of its own; choose another folder"
                ) from None

    def load(self) -> Checkpoint:
        return Checkpoint.read(self.checkpoint_path)

    def progress(self) -> tuple[int, str]:
        """The games or epochs in the checkpoint, and which. A stop saves after the last audit."""
        trainer = self.load().trainer
        with self.restoring():
            unit = "epochs" if "train/epochs" in trainer["latest"] else "games"
            audited = trainer["latest"].get(f"train/{unit}")
            return 0 if audited is None else int(audited + trainer["window_units"]), unit

    @contextmanager
    def restoring(self) -> Iterator[None]:
        """Reports a failure of `load_state_dict` inside this block as a damaged checkpoint."""
        try:
            with memory_errors():
                yield
        except UserError:
            raise
        except (LookupError, TypeError, AttributeError, ValueError, RuntimeError) as error:
            raise damaged(self.checkpoint_path) from error

    def learner(self, trust: Collection[str] = (), game: BaseGame | None = None) -> Learner[Any]:
        """Loads the saved learner on the CPU, reusing the object `game` if it is the run's game."""
        checkpoint = self.load()
        if game is not None and part_of(game) != checkpoint.config.game:
            game = None
        with torch.random.fork_rng(devices=[]):  # Building a learner reseeds PyTorch's generator.
            learner = build(replace(checkpoint.config, device="cpu"), trust, game).learner
            with self.restoring():
                learner.load_state_dict(checkpoint.learner)
        return learner

    def read_config(self) -> RunConfig:
        path = self.folder / CONFIG
        try:
            return RunConfig.from_dict(migrate.config(yaml.safe_load(path.read_bytes())))
        except (OSError, AttributeError, LookupError, TypeError, yaml.YAMLError):
            raise UserError(f"{path} is missing or damaged; resume the run to write it") from None


def snapshot_name(step: int) -> str:
    return f"{SNAPSHOTS}/{step}.pt"


def config_text(config: RunConfig) -> str:
    """The text of config.yaml, for people and reports. A resume uses the checkpoint's copy."""
    return yaml.safe_dump(asdict(config), sort_keys=False, allow_unicode=True)

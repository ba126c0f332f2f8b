"""The training loop that every learner shares."""

import math
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace

import scipy.linalg  # noqa: F401  # Loads the BLAS that Numba calls, so that it can be limited.
import torch
from numba.core.event import install_timer
from PIL.Image import Image
from threadpoolctl import threadpool_limits

from smallwits.config.build import Parts
from smallwits.config.run_config import RunConfig
from smallwits.core.errors import UserError
from smallwits.core.metrics import Metrics, Report
from smallwits.core.run_files import CHECKPOINT, CONFIG, RESULT
from smallwits.training import migrate
from smallwits.training.checkpoint import Checkpoint
from smallwits.training.history import SECONDS, HistoryLogger
from smallwits.training.logger import tensorboard_logger
from smallwits.training.progress import Progress
from smallwits.training.run import Run, config_text, snapshot_name
from smallwits.training.signals import deferred_signals, stop
from smallwits.training.writer import locked

DEFAULT_AUDIT_EVERY = {"games": 20_000, "epochs": 10}


class Trainer:
    """Trains any learner for a number of games or epochs, with periodic audits and checkpoints."""

    def __init__(self, config: RunConfig, run: Run, parts: Parts) -> None:
        self.config, self.run, self.groups = config, run, parts.groups
        self.learner, self.evaluator = parts.learner, parts.evaluator
        self.is_scheduled = bool(parts.scheduler and not parts.scheduler.is_constant())
        self.budget: int = getattr(config, self.learner.unit)
        self.audit_every = config.audit_every or DEFAULT_AUDIT_EVERY[self.learner.unit]
        # To average the learner's metrics between audits: each one's weighted sum, and its weight
        # in games or epochs. A step need not give every metric.
        self.window: defaultdict[str, float] = defaultdict(float)
        self.covered: defaultdict[str, int] = defaultdict(int)
        self.window_units = 0  # The games or epochs since the last audit.
        self.latest: Metrics = {}
        self.seconds = 0.0  # Wall time, since CPU time would misjudge threads and a GPU.
        self.audits = 0  # Counted so that a report can notice a line missing from the history.

    def train(self, resume: Run | None = None) -> Report:
        """Trains for the budgeted games or epochs, writes result.json and returns the report."""
        learner, run = self.learner, self.run
        with _threads(self.config.threads), ExitStack() as held:
            if resume == run:
                self.writer = held.enter_context(locked(run.folder))
            # Do what may fail before making the folder, so that an error leaves no empty run.
            if resume:
                self._restore(resume)
            description = learner.describe()
            if resume != run:
                self.writer = held.enter_context(run.claimed())
            print(self._heading())
            if resume:
                print(f"It goes on from {learner.progress:,} {learner.unit}.")
            print(description, flush=True)
            earlier, step = resume.folder if resume else None, learner.progress
            with deferred_signals() as signals:
                self.writer.replace(CONFIG, config_text(self.config).encode())
                if step < self.budget:
                    self.writer.remove(RESULT)  # More training makes an earlier result stale.
                self.history = HistoryLogger(self.writer, earlier, step)
                logger = tensorboard_logger(self.writer, self.config, earlier, step)
                self.tensorboard = held.enter_context(logger)
                # Audit a new run, or a resumed one that has used its budget but lacks a last audit.
                if not resume or (self.window_units and step == self.budget):
                    self._audit()
                if resume and resume != run:
                    self._copy_snapshots(resume)
                self._save()
                self._loop(signals)
                if signals:
                    self._save()
            if signals:
                stop(signals, run.folder)
            return self._finish()

    def _heading(self) -> str:
        """The run's first lines: every option in use, and all that the presets set."""
        config = self.config
        names = " ".join(map(config.name, self.groups))
        lines = [f"{names} seed={config.seed} {self.learner.unit}={self.budget}"]
        for preset, settings in config.preset_settings().items():
            lines.append(f"{preset} sets {' '.join(settings)}")
        return "\n".join(lines)

    def _finish(self) -> Report:
        report = self.learner.report() + self.evaluator.report(self.learner.agent())
        self._log({tag: v for tag, v in report.metrics.items() if tag not in self.latest}, {})
        metadata = {"seed": self.config.seed, "device": self.config.device, "audits": self.audits}
        self.writer.write_result(Report(self.latest, "") + report, self._timing() | metadata)
        return report

    def _loop(self, signals: list[int]) -> None:
        learner = self.learner
        with closing(Progress(learner.progress, self.budget, learner.unit)) as progress:
            while learner.progress < self.budget and not (signals or learner.has_finished()):
                due = min(
                    (learner.progress // self.audit_every + 1) * self.audit_every, self.budget
                )
                progress.advance(*self._step(due - learner.progress))
                if learner.progress >= due or learner.has_finished():
                    self._audit()
                    shown = ("train/loss", *learner.headline, *self.evaluator.headline)
                    figures = {tag: self.latest[tag] for tag in shown if tag in self.latest}
                    progress.show(learner.progress, figures)
                    self._save()

    def _step(self, limit: int) -> tuple[int, float]:
        """Returns the games or epochs that the learner did, and the seconds that they took."""
        before, started = self.learner.progress, time.perf_counter()
        compiling: list[float] = []  # Compile times, to subtract from the training time.
        with install_timer("numba:compiler_lock", compiling.append):
            metrics = self.learner.step(limit)
        seconds = time.perf_counter() - started - sum(compiling)
        self.seconds += seconds
        units = self.learner.progress - before
        for tag, value in metrics.items():
            if not math.isfinite(value):
                raise UserError(
                    f"{tag} became NaN after {self.learner.progress:,} {self.learner.unit};"
                    f" train again with a lower optimizer.lr (the last good checkpoint is in"
                    f" {self.run.folder})"
                )
            self.window[tag] += value * units
            self.covered[tag] += units
        self.window_units += units
        return units, seconds

    def _audit(self) -> None:
        agent = self.learner.agent()
        self.latest = {
            f"train/{self.learner.unit}": self.learner.progress,
            **{tag: total / self.covered[tag] for tag, total in self.window.items()},
            **self.learner.report().metrics,
            **self.evaluator.measure(agent),
        }
        self.window.clear()
        self.covered.clear()
        self.audits += 1
        self.window_units = 0
        self._log(self.latest, self.evaluator.pictures(agent))

    def _log(self, metrics: Metrics, pictures: dict[str, Image]) -> None:
        if metrics:
            # TensorBoard records the time itself, so only the history gets the seconds.
            self.history.log(self.learner.progress, metrics | self._timing())
            self.tensorboard.log(self.learner.progress, metrics, pictures)

    def _timing(self) -> Metrics:
        return {SECONDS: round(self.seconds, 3)}

    def _save(self) -> None:
        state = {
            "window": dict(self.window),
            "covered": dict(self.covered),
            "window_units": self.window_units,
            "latest": self.latest,
            "seconds": self.seconds,
            "audits": self.audits,
            "evaluator": self.evaluator.state_dict(),
            "random_state": torch.get_rng_state(),  # For a user's model with dropout.
        }
        checkpoint = Checkpoint(self.config, self.learner.state_dict(), state)
        contents = checkpoint.to_bytes()
        if self.config.snapshots and not self.window_units:  # It has just been audited.
            self.writer.replace(snapshot_name(self.learner.progress), contents)
        self.writer.replace(CHECKPOINT, contents)

    def _copy_snapshots(self, earlier: Run) -> None:
        for step in earlier.snapshot_steps():
            if step <= self.learner.progress:
                name = snapshot_name(step)
                self.writer.replace(name, (earlier.folder / name).read_bytes())

    def _restore(self, run: Run) -> None:
        checkpoint = run.load()
        with run.restoring():
            self.learner.load_state_dict(checkpoint.learner)
            state = migrate.trainer_state(checkpoint.trainer, run.folder)
            self.window.update(state["window"])
            self.covered.update(state["covered"])
            self.window_units, self.latest = state["window_units"], state["latest"]
            self.seconds, self.audits = state["seconds"], state["audits"]
            self.evaluator.load_state_dict(state["evaluator"])
            torch.set_rng_state(state["random_state"])
        unit = self.learner.unit
        if self.is_scheduled and (before := getattr(checkpoint.config, unit)) != self.budget:
            budgets = [*self.config.earlier_budgets, before]
            self.config = replace(self.config, earlier_budgets=budgets)
        if self.budget < self.learner.progress:
            raise UserError(
                f"{run.folder} is already at {self.learner.progress:,} {unit};"
                f" give a larger {unit}= to extend it"
            )


@contextmanager
def _threads(count: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        with threadpool_limits(count, user_api="blas"):
            yield
    finally:
        torch.set_num_threads(before)

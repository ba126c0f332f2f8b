"""The only training loop."""

import math
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import scipy.linalg  # noqa: F401  # Loads the BLAS that Numba calls, so that it can be limited.
import torch
from numba.core.event import install_timer
from PIL.Image import Image
from threadpoolctl import threadpool_limits

from smallwits.config.build import Parts
from smallwits.config.run_config import RunConfig
from smallwits.core.errors import UserError
from smallwits.core.run_files import CHECKPOINT, CONFIG, RESULT
from smallwits.evaluation import Metrics, Report
from smallwits.training.checkpoint import Checkpoint
from smallwits.training.events import own_files, read_summaries
from smallwits.training.history import SECONDS, HistoryLogger
from smallwits.training.logger import TensorBoardLogger
from smallwits.training.progress import Progress
from smallwits.training.run import Run, config_text
from smallwits.training.signals import deferred_signals, stop
from smallwits.training.writer import locked

DEFAULT_AUDIT_EVERY = {"games": 20_000, "epochs": 10}


class Trainer:
    """Owns the budget, the audit schedule, the logs and the checkpoints, for any learner."""

    def __init__(self, config: RunConfig, run: Run, parts: Parts) -> None:
        self.config, self.run = config, run
        self.learner, self.evaluator = parts.learner, parts.evaluator
        self.budget: int = getattr(config, self.learner.unit)
        self.audit_every = config.audit_every or DEFAULT_AUDIT_EVERY[self.learner.unit]
        # The learner's metrics since the last audit, each times the units that it covers.
        self.window: defaultdict[str, float] = defaultdict(float)
        self.covered: defaultdict[str, int] = defaultdict(int)
        self.window_units = 0
        self.latest: Metrics = {}
        self.seconds = 0.0  # Wall time, since CPU time would misjudge threads and a GPU.
        self.audits = 0  # So that a report can tell a history with a gap in it.

    def train(self, resume: Run | None = None) -> Report:
        """Spends the budget, writes result.json and returns the closing report."""
        learner, run = self.learner, self.run
        with _threads(self.config.threads), ExitStack() as held:
            if resume == run:
                self.writer = held.enter_context(locked(run.folder))
            # Whatever can refuse comes before a new folder is claimed, and so leaves none behind.
            if resume:
                self._restore(resume)
            description = learner.describe()
            if resume != run:
                self.writer = held.enter_context(run.claimed())
            print(self._heading())
            print(description, flush=True)
            return self._train(resume.folder if resume else None)

    def _heading(self) -> str:
        """Every option picked, and every value that a preset gave."""
        config = self.config
        names = " ".join(map(config.name, config.parts()))
        lines = [f"{names} seed={config.seed} {self.learner.unit}={self.budget}"]
        for preset, settings in config.preset_settings().items():
            lines.append(f"{preset} sets {' '.join(settings)}")
        return "\n".join(lines)

    def _train(self, earlier: Path | None) -> Report:
        learner, writer = self.learner, self.writer
        with deferred_signals() as signals:
            writer.replace(CONFIG, config_text(self.config).encode())
            if learner.progress < self.budget:
                writer.remove(RESULT)  # It describes the old weights.
            files = own_files(earlier) if earlier else []
            events = read_summaries(files)
            self.history = HistoryLogger(writer, earlier, events, learner.progress)
            if earlier and not self.audits:  # Format 1 did not count them.
                self.audits = len({*self.history.steps, self.latest[f"train/{learner.unit}"]})
            self.tensorboard = TensorBoardLogger(
                writer, self.config, files, events, learner.progress
            )
            # A run that stopped between audits may now be at the end of its budget.
            if not earlier or (self.window_units and learner.progress == self.budget):
                self._audit()
            self._save()
            self._loop(signals)
            if signals:
                self._save()
        if signals:
            stop(signals, self.run.folder)
        report = learner.report() + self.evaluator.report(learner.agent())
        self._log({tag: v for tag, v in report.metrics.items() if tag not in self.latest}, {})
        metadata = {"seed": self.config.seed, "device": self.config.device, "audits": self.audits}
        writer.write_result(self.latest | report.metrics | self._timing() | metadata)
        return report

    def _loop(self, signals: list[int]) -> None:
        learner = self.learner
        with closing(Progress(learner.progress, self.budget, learner.unit)) as progress:
            while learner.progress < self.budget and not (signals or learner.has_finished()):
                due = min(
                    (learner.progress // self.audit_every + 1) * self.audit_every, self.budget
                )
                progress.advance(self._step(due - learner.progress))
                if learner.progress >= due or learner.has_finished():
                    self._audit()
                    shown = ("train/loss", *learner.headline, *self.evaluator.headline)
                    figures = {tag: self.latest[tag] for tag in shown if tag in self.latest}
                    progress.show(learner.progress, figures)
                    self._save()

    def _step(self, limit: int) -> int:
        before, started = self.learner.progress, time.perf_counter()
        compiling: list[float] = []  # It would fall on a sweep's first seed alone.
        with install_timer("numba:compiler_lock", compiling.append):
            metrics = self.learner.step(limit)
        self.seconds += time.perf_counter() - started - sum(compiling)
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
        return units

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
            # TensorBoard has a clock of its own, and its curves stay the same from run to run.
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
            "random_state": torch.get_rng_state(),  # Ours never draw from it; dropout does.
        }
        checkpoint = Checkpoint(self.config, self.learner.state_dict(), state)
        self.writer.replace(CHECKPOINT, checkpoint.to_bytes())

    def _restore(self, run: Run) -> None:
        checkpoint = run.load()
        with run.restoring():
            self.learner.load_state_dict(checkpoint.learner)
            self.window.update(checkpoint.trainer["window"])
            self.window_units = checkpoint.trainer["window_units"]
            in_format_1 = dict.fromkeys(self.window, self.window_units)
            self.covered.update(checkpoint.trainer.get("covered", in_format_1))
            self.latest = checkpoint.trainer["latest"]
            self.seconds = checkpoint.trainer["seconds"]
            self.audits = checkpoint.trainer.get("audits", 0)
            torch.set_rng_state(checkpoint.trainer["random_state"])
        if self.budget < self.learner.progress:
            unit = self.learner.unit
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

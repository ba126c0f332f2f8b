"""Supervised learning from a data set, with optional validation and cross-validation."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Annotated, Any

import torch
from pydantic import Field
from torch import Tensor

from smallwits.core.bounds import BatchSize, Positive
from smallwits.core.encoding import BaseEncoding
from smallwits.core.errors import UserError
from smallwits.core.learner import Learner
from smallwits.core.metrics import Metrics, Report
from smallwits.data.data_set import DataSet, Examples
from smallwits.data.folds import Folds
from smallwits.learners.supervised.cross_validation import cross_validation_report
from smallwits.learners.supervised.estimators import (
    Estimator,
    FullBatchEstimator,
    MinibatchEstimator,
    NeighbourEstimator,
    NetworkEstimator,
)
from smallwits.models import NearestNeighbours
from smallwits.optim.descent import Descent, NetworkFactory, OptimizerFactory, check_output
from smallwits.optim.lbfgs import LBFGS
from smallwits.optim.schedules import Schedule
from smallwits.runtime.memory import require_memory
from smallwits.runtime.seeds import derive_seed, seeded_generator

SHUFFLE_STREAM, FOLD_STREAM, VALIDATION_STREAM = range(3)
"""Each use of random numbers has a stream of its own."""
COPIES_PER_WEIGHT = 2
"""A weight is in memory at least twice: in its network, and in the checkpoint being written."""


class Supervised(Learner[Any]):
    """Fits the agent's model. With `folds`, each epoch also trains one more model per fold."""

    unit = "epochs"

    def __init__(
        self,
        *,
        data: DataSet,
        encoding: BaseEncoding,
        model: NetworkFactory | NearestNeighbours,
        optimizer: OptimizerFactory | None,
        player: Callable[..., object],
        batch_size: BatchSize,
        validation: Annotated[float, Field(ge=0, le=0.9)],
        scheduler: Schedule | None = None,
        max_grad_norm: Positive | None = None,
        folds: int | None = None,
        folds_by: str = "rows",
        seed: int = 0,
        device: str = "cpu",
        compiled: bool = True,
    ) -> None:
        def new_estimator(rows: Callable[[], Tensor]) -> Estimator:
            def examples() -> Examples:
                return self.examples.take(rows())

            if isinstance(model, NearestNeighbours):
                if optimizer or scheduler:
                    raise UserError("model=knn has no weights; leave out optimizer and scheduler")
                return NeighbourEstimator(examples, device, model)
            if optimizer is None:
                raise UserError("a network needs an optimizer; choose amsgrad, adam, sgd or lbfgs")
            network = model(encoding.width, data.outputs).to(device)
            check_output(network, torch.zeros(2, encoding.width, device=device), data.outputs)
            descent = Descent(network, optimizer(network.parameters()), scheduler, max_grad_norm)
            if not isinstance(descent.optimizer, LBFGS):
                return MinibatchEstimator(
                    examples, device, descent, data.loss, batch_size, compiled
                )
            if max_grad_norm or (scheduler and not scheduler.is_constant()):
                raise UserError(
                    "optimizer=lbfgs finds its own step size; leave out scheduler and"
                    " learner.max_grad_norm, or choose optimizer=adam"
                )
            return FullBatchEstimator(examples, device, descent, data.loss)

        self.data, self.validation, self.seed = data, validation, seed
        self.make_agent = player
        self.folds = Folds(data, folds or 0, folds_by, derive_seed(seed, FOLD_STREAM))
        self.estimator = new_estimator(lambda: self.split[0])
        if folds and device == "cpu" and isinstance(self.estimator, NetworkEstimator):
            floats = COPIES_PER_WEIGHT * self.estimator.descent.weight_count * folds
            require_memory(floats, f"folds={folds}")
        self.fold_estimators = [
            new_estimator(partial(self.folds.kept, fold)) for fold in range(folds or 0)
        ]

    @cached_property
    def examples(self) -> Examples:
        return self.data.examples()

    @cached_property
    def split(self) -> tuple[Tensor, Tensor]:
        """The indices of the training rows, and those of the validation rows."""
        count = len(self.examples.features)
        generator = seeded_generator(self.seed, VALIDATION_STREAM, device="cpu")
        order = torch.randperm(count, generator=generator)
        held_out = int(count * self.validation)
        return order[held_out:].sort().values, order[:held_out]

    def step(self, limit: int) -> Metrics:
        seed = derive_seed(self.seed, SHUFFLE_STREAM, self.progress)
        metrics = self.estimator.epoch(self.progress, seed)
        if self.fold_estimators:
            losses = [
                fold.epoch(self.progress, seed)["train/loss"] for fold in self.fold_estimators
            ]
            metrics["cv/train_loss"] = sum(losses) / self.folds.count
        self.progress += 1
        return metrics

    def agent(self) -> Any:
        return self.make_agent(self.estimator.predict)

    def describe(self) -> str:
        line = f"{self.data.describe()}; {self.estimator.describe()}"
        if self.fold_estimators:
            smallest = int(self.folds.fold_of_row.bincount().min())
            line += (
                f"\nCross-validation fits {self.folds.count} more models,"
                f" each with at least {smallest:,} rows held out"
            )
        return line

    def report(self) -> Report:
        report = Report({}, "")
        if isinstance(self.estimator, NetworkEstimator):
            report += Report({"train/updates": self.estimator.descent.updates}, "")
        if len(held_out := self.split[1]):
            accuracies, loss = self._evaluate(self.estimator, held_out)
            metrics = {f"validation/{name}": v for name, v in ({"loss": loss} | accuracies).items()}
            report += Report(metrics, f"Loss on {len(held_out):,} held-out rows: {loss:.4g}")
        if self.fold_estimators:
            results = [
                self._evaluate(estimator, self.folds.held_out(fold))
                for fold, estimator in enumerate(self.fold_estimators)
            ]
            report += cross_validation_report(self.folds, *zip(*results, strict=True))
        return report

    def warm_start(self, network_state: dict[str, Tensor]) -> None:
        if self.fold_estimators or self.validation:
            raise UserError(
                "the weights of init_from may have been fitted to the rows that are held out;"
                " leave init_from out, or set folds=null learner.validation=0"
            )
        super().warm_start(network_state)

    def state_dict(self) -> dict[str, Any]:
        return {
            **self.estimator.state_dict(),
            "epochs": self.progress,
            "data": self.data.state_dict(),
            "folds": [estimator.state_dict() for estimator in self.fold_estimators],
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.progress = state["epochs"]
        self.data.load_state_dict(state["data"])
        for estimator, stored in zip(
            [self.estimator, *self.fold_estimators], [state, *state["folds"]], strict=True
        ):
            estimator.load_state_dict(stored)

    def _evaluate(self, estimator: Estimator, rows: Tensor) -> tuple[Metrics, float]:
        """The data set's accuracy metrics on `rows`, and the mean loss."""
        features, targets = self.examples.take(rows)
        predictions = estimator.predict(features)
        loss = self.data.loss.per_row(self.data.loss.raw(predictions), targets).mean().item()
        return self.data.metrics(rows, predictions), loss

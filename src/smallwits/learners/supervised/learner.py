"""Learning from a data set."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Annotated, Any

import torch
from pydantic import Field
from torch import Tensor

from smallwits.core.bounds import BatchSize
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
)
from smallwits.models import NearestNeighbours
from smallwits.optim.descent import NetworkFactory, OptimizerFactory
from smallwits.optim.lbfgs import LBFGS
from smallwits.optim.updater import Updater
from smallwits.runtime.memory import require_memory
from smallwits.runtime.seeds import derive_seed, seeded_generator

SHUFFLES, FOLDS, VALIDATION = range(3)
"""The random streams."""
COPIES = 2
"""Of each weight, at the least: in its network, and in the checkpoint being written."""


class Supervised(Learner[Any]):
    """Fits the agent's model and, in step with it, one more for each fold."""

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
                if optimizer is not None:
                    raise UserError("model=knn has no weights to optimize; leave optimizer out")
                return NeighbourEstimator(examples, device, model)
            if optimizer is None:
                raise UserError("a network needs an optimizer; choose amsgrad, adam, sgd or lbfgs")
            network = model(encoding.width, data.outputs).to(device)
            weights_optimizer = optimizer(network.parameters())
            kind = (
                FullBatchEstimator if isinstance(weights_optimizer, LBFGS) else MinibatchEstimator
            )
            return kind(
                examples,
                device,
                Updater(network, weights_optimizer, data.loss, batch_size, compiled),
            )

        self.data, self.player, self.validation, self.seed = data, player, validation, seed
        self.folds = Folds(data, folds or 0, folds_by, derive_seed(seed, FOLDS))
        self.estimator = new_estimator(lambda: self.split[0])
        if folds and device == "cpu" and isinstance(self.estimator, MinibatchEstimator):
            require_memory(COPIES * self.estimator.updater.weights * folds, f"folds={folds}")
        self.fold_estimators = [
            new_estimator(partial(self.folds.kept, fold)) for fold in range(folds or 0)
        ]

    @cached_property
    def examples(self) -> Examples:
        return self.data.examples()

    @cached_property
    def split(self) -> tuple[Tensor, Tensor]:
        """The rows that the agent learns from, and those that are held out for validation."""
        count = len(self.examples.features)
        order = torch.randperm(
            count, generator=seeded_generator(self.seed, VALIDATION, device="cpu")
        )
        held_out = int(count * self.validation)
        return order[held_out:].sort().values, order[:held_out]

    def step(self, limit: int) -> Metrics:
        seed = derive_seed(self.seed, SHUFFLES, self.progress)
        metrics = {"train/loss": self.estimator.epoch(seed)}
        if self.fold_estimators:
            metrics["cv/train_loss"] = (
                sum(f.epoch(seed) for f in self.fold_estimators) / self.folds.count
            )
        self.progress += 1
        return metrics

    def agent(self) -> Any:
        return self.player(self.estimator.predict)

    def describe(self) -> str:
        line = f"{self.data.describe()}; {self.estimator.describe()}"
        if self.fold_estimators:
            smallest = int(self.folds.fold_of_row.bincount().min())
            line += f"\n{self.folds.count} more fits each hold out {smallest:,} rows or more"
        return line

    def report(self) -> Report:
        report = Report({}, "")
        if len(held_out := self.split[1]):
            shares, loss = self._evaluate(self.estimator, held_out)
            metrics = {f"validation/{name}": v for name, v in ({"loss": loss} | shares).items()}
            report += Report(metrics, f"Loss on {len(held_out):,} held-out rows: {loss:.4g}")
        if self.fold_estimators:
            results = [
                self._evaluate(f, self.folds.held_out(i))
                for i, f in enumerate(self.fold_estimators)
            ]
            report += cross_validation_report(self.folds, *zip(*results, strict=True))
        return report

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
        features, targets = self.examples.take(rows)
        predictions = estimator.predict(features)
        loss = self.data.loss.per_row(self.data.loss.raw(predictions), targets).mean().item()
        return self.data.metrics(rows, predictions), loss

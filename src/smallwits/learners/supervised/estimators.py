"""Estimators: each fits one model to one set of rows, an epoch at a time."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property
from typing import Any

import torch
from torch import Tensor

from smallwits.core.metrics import Metrics
from smallwits.data.data_set import Examples
from smallwits.models import NearestNeighbours
from smallwits.optim.descent import Descent
from smallwits.optim.lbfgs import LBFGS
from smallwits.optim.losses import Loss
from smallwits.optim.updater import Updater
from smallwits.runtime.seeds import seeded_generator

ROWS_AT_ONCE = 16_384


class Estimator(ABC):
    """A model and its training rows. The rows are loaded lazily, since play may not need them."""

    def __init__(self, examples: Callable[[], Examples], device: str) -> None:
        self._examples, self.device = examples, device

    @cached_property
    def examples(self) -> Examples:
        return Examples(*(part.to(self.device) for part in self._examples()))

    @abstractmethod
    def epoch(self, number: int, seed: int) -> Metrics:
        """Make pass `number` over the rows, shuffled by `seed`. The metrics include the loss."""

    @abstractmethod
    def predict(self, features: Tensor) -> Tensor:
        """The model's predictions. They and `features` are on the CPU, whatever the device."""

    @abstractmethod
    def describe(self) -> str: ...

    @abstractmethod
    def state_dict(self) -> dict[str, Any]: ...

    @abstractmethod
    def load_state_dict(self, state: dict[str, Any]) -> None: ...


class NetworkEstimator(Estimator):
    def __init__(
        self, examples: Callable[[], Examples], device: str, descent: Descent, loss: Loss
    ) -> None:
        super().__init__(examples, device)
        self.descent, self.network, self.loss = descent, descent.network, loss

    @torch.no_grad()
    def predict(self, features: Tensor) -> Tensor:
        raw = [self.network(part.to(self.device)) for part in features.split(ROWS_AT_ONCE)]
        return self.loss.predict(torch.cat(raw)).cpu()


class MinibatchEstimator(NetworkEstimator):
    def __init__(
        self,
        examples: Callable[[], Examples],
        device: str,
        descent: Descent,
        loss: Loss,
        batch_size: int,
        compiled: bool,
    ) -> None:
        super().__init__(examples, device, descent, loss)
        self.updater = Updater(descent, self.mean_loss, loss, batch_size, compiled)

    def mean_loss(self, features: Tensor, targets: Tensor) -> Tensor:
        return self.loss.per_row(self.network(features), targets).mean()

    def epoch(self, number: int, seed: int) -> Metrics:
        rows, generator = len(self.examples.features), seeded_generator(seed, device=self.device)
        order = torch.randperm(rows, generator=generator, device=self.device)
        self.descent.set_lr(number, number + 1)
        loss = self.updater(*self.examples.take(order)) / rows
        return {"train/loss": loss} | self.descent.metrics()

    def describe(self) -> str:
        return self.updater.describe()

    def state_dict(self) -> dict[str, Any]:
        return self.updater.state_dict()

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.updater.load_state_dict(state)


class FullBatchEstimator(NetworkEstimator):
    """Fits by L-BFGS. An epoch is one iteration on all the rows."""

    @cached_property
    def distinct(self) -> tuple[Examples, Tensor]:
        """The distinct rows and their counts. Weighting by count gives the same loss, faster."""
        rows, counts = torch.cat(self.examples, dim=1).unique(dim=0, return_counts=True)
        features, targets = rows.split([part.shape[1] for part in self.examples], dim=1)
        return Examples(features.contiguous(), targets.contiguous()), counts.float()

    def epoch(self, number: int, seed: int) -> Metrics:
        (features, targets), counts = self.distinct

        def summed_loss() -> Tensor:
            return self.loss.per_row(self.network(features), targets) @ counts

        assert isinstance(self.descent.optimizer, LBFGS)
        loss = self.descent.optimizer.iterate(summed_loss, len(self.examples.features))
        self.descent.updates += 1
        return {"train/loss": loss}

    def describe(self) -> str:
        weights = self.descent.weight_count
        return f"{weights:,} weights, updated on all the rows by L-BFGS and autograd"

    def state_dict(self) -> dict[str, Any]:
        return self.descent.state_dict()

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.descent.load_state_dict(state)


class NeighbourEstimator(Estimator):
    """k nearest neighbours predicts from the rows themselves, so it has nothing to fit or save."""

    def __init__(
        self, examples: Callable[[], Examples], device: str, model: NearestNeighbours
    ) -> None:
        super().__init__(examples, device)
        self.model = model

    def epoch(self, number: int, seed: int) -> Metrics:
        return {"train/loss": 0.0}

    def predict(self, features: Tensor) -> Tensor:
        return self.model.predict(*self.examples, features.to(self.device)).cpu()

    def describe(self) -> str:
        return f"it predicts from the {self.model.k} nearest of all the rows"

    def state_dict(self) -> dict[str, Any]:
        return {}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        pass

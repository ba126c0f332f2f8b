"""Estimators: each fits one model to one set of rows, an epoch at a time."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property
from typing import Any

import torch
from torch import Tensor

from smallwits.data.data_set import Examples
from smallwits.models import NearestNeighbours
from smallwits.optim.lbfgs import LBFGS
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
    def epoch(self, seed: int) -> float:
        """Make one pass over the rows, shuffled by `seed`, and return the mean loss."""

    @abstractmethod
    def predict(self, features: Tensor) -> Tensor:
        """The model's predictions. They and `features` are on the CPU, whatever the device."""

    @abstractmethod
    def describe(self) -> str: ...

    @abstractmethod
    def state_dict(self) -> dict[str, Any]: ...

    @abstractmethod
    def load_state_dict(self, state: dict[str, Any]) -> None: ...


class MinibatchEstimator(Estimator):
    def __init__(self, examples: Callable[[], Examples], device: str, updater: Updater) -> None:
        super().__init__(examples, device)
        self.updater = updater

    def epoch(self, seed: int) -> float:
        rows, generator = len(self.examples.features), seeded_generator(seed, device=self.device)
        order = torch.randperm(rows, generator=generator, device=self.device)
        return self.updater(*self.examples.take(order)) / rows

    @torch.no_grad()
    def predict(self, features: Tensor) -> Tensor:
        raw = [self.updater.network(part.to(self.device)) for part in features.split(ROWS_AT_ONCE)]
        return self.updater.loss.predict(torch.cat(raw)).cpu()

    def describe(self) -> str:
        return self.updater.describe()

    def state_dict(self) -> dict[str, Any]:
        return self.updater.state_dict()

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.updater.load_state_dict(state)


class FullBatchEstimator(MinibatchEstimator):
    """Fits by L-BFGS. An epoch is one iteration on all the rows."""

    @cached_property
    def distinct(self) -> tuple[Examples, Tensor]:
        """The distinct rows and their counts. Weighting by count gives the same loss, faster."""
        rows, counts = torch.cat(self.examples, dim=1).unique(dim=0, return_counts=True)
        features, targets = rows.split([part.shape[1] for part in self.examples], dim=1)
        return Examples(features.contiguous(), targets.contiguous()), counts.float()

    def epoch(self, seed: int) -> float:
        (features, targets), counts = self.distinct
        network, loss, optimizer = self.updater.network, self.updater.loss, self.updater.optimizer
        assert isinstance(optimizer, LBFGS)
        rows = len(self.examples.features)
        return optimizer.iterate(lambda: loss.per_row(network(features), targets) @ counts, rows)

    def describe(self) -> str:
        weights = self.updater.weight_count
        return f"{weights:,} weights, updated on all the rows by L-BFGS and autograd"


class NeighbourEstimator(Estimator):
    """k nearest neighbours predicts from the rows themselves, so it has nothing to fit or save."""

    def __init__(
        self, examples: Callable[[], Examples], device: str, model: NearestNeighbours
    ) -> None:
        super().__init__(examples, device)
        self.model = model

    def epoch(self, seed: int) -> float:
        return 0.0

    def predict(self, features: Tensor) -> Tensor:
        return self.model.predict(*self.examples, features.to(self.device)).cpu()

    def describe(self) -> str:
        return f"it predicts from the {self.model.k} nearest of all the rows"

    def state_dict(self) -> dict[str, Any]:
        return {}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        pass

"""One model being fitted to one set of rows, an epoch at a time."""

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
    def __init__(self, examples: Callable[[], Examples], device: str) -> None:
        self._examples, self.device = examples, device

    @cached_property
    def examples(self) -> Examples:
        return Examples(*(part.to(self.device) for part in self._examples()))

    @abstractmethod
    def epoch(self, seed: int) -> float:
        """Returns the mean loss."""

    @abstractmethod
    def predict(self, features: Tensor) -> Tensor:
        """From the CPU and back to it."""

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
    """An epoch is one iteration of L-BFGS."""

    @cached_property
    def distinct(self) -> tuple[Examples, Tensor]:
        """Each row once, and how often it occurs: the same loss for less work."""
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
        return f"{self.updater.weights:,} weights, updated on all the rows by L-BFGS and autograd"


class NeighbourEstimator(Estimator):
    """The rows are the model, so there is nothing to learn or to store."""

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
        return f"every row remembered, and the {self.model.k} nearest consulted"

    def state_dict(self) -> dict[str, Any]:
        return {}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        pass

"""The interface between a data set and the supervised learner."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import torch
from torch import Tensor

from smallwits.core.errors import UserError
from smallwits.core.metrics import Metrics
from smallwits.optim.losses import Loss


class Examples(NamedTuple):
    features: Tensor
    targets: Tensor

    def take(self, rows: Tensor) -> "Examples":
        return Examples(self.features.index_select(0, rows), self.targets.index_select(0, rows))


class DataSet(ABC):
    """Examples for supervised learning. A subclass's constructor must be cheap.

    Rows are generated or read on first use, because loading a run only to play it builds the data
    set too.
    """

    loss: Loss
    outputs: int

    @abstractmethod
    def examples(self) -> Examples: ...

    @abstractmethod
    def describe(self) -> str: ...

    def groups(self, by: str) -> Tensor:
        """[rows]: a group number, from 0, for each row. A group's rows go in the same fold."""
        if by != "rows":
            raise UserError(f"this data set cannot be folded by {by}; use folds_by=rows")
        return torch.arange(len(self.examples().features))

    def metrics(self, rows: Tensor, predictions: Tensor) -> Metrics:
        """Accuracies, from 0 to 1, of the predictions for those rows."""
        return {}

    def state_dict(self) -> dict[str, Any]:
        """Any data that a checkpoint must store because the config and seed cannot rebuild it."""
        return {}

    def load_state_dict(self, state: dict[str, Any]) -> None:  # noqa: B027  # Optional.
        pass

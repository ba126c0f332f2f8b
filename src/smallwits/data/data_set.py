"""What the supervised learner asks of a data set."""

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
    """Building one is cheap: rows are made or read on first use, which playing may never need."""

    loss: Loss
    outputs: int

    @abstractmethod
    def examples(self) -> Examples: ...

    @abstractmethod
    def describe(self) -> str: ...

    def groups(self, by: str) -> Tensor:
        """[rows]: numbers from 0, equal for rows that a fold must keep together."""
        if by != "rows":
            raise UserError(f"this data set cannot be folded by {by}; use folds_by=rows")
        return torch.arange(len(self.examples().features))

    def metrics(self, rows: Tensor, predictions: Tensor) -> Metrics:
        """Shares, from 0 to 1, that say how good the predictions for those rows are."""
        return {}

    def state_dict(self) -> dict[str, Any]:
        """Whatever the config and the seed cannot bring back."""
        return {}

    def load_state_dict(self, state: dict[str, Any]) -> None:  # noqa: B027  # Optional.
        pass

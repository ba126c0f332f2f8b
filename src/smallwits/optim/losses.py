"""The losses of supervised learning, each with the activation that gives its predictions."""

from enum import StrEnum, auto

from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

MAX_PREDICTION = 1 - 1e-6
"""Predictions are clamped to this, so that inverting the sigmoid stays finite."""


class Loss(StrEnum):
    REGRESSION = auto()
    """The prediction is the output itself. The loss is half the squared error."""
    LABELS = auto()
    """Each output is the logit of one label. The loss is binary cross-entropy."""

    def predict(self, raw: Tensor) -> Tensor:
        return raw if self is Loss.REGRESSION else raw.sigmoid()

    def raw(self, predictions: Tensor) -> Tensor:
        """The raw outputs that would give `predictions`: the inverse of `predict`."""
        return predictions if self is Loss.REGRESSION else predictions.logit(1 - MAX_PREDICTION)

    def per_row(self, raw: Tensor, targets: Tensor) -> Tensor:
        """[rows]: the loss, summed over outputs."""
        if self is Loss.LABELS:
            return binary_cross_entropy_with_logits(raw, targets, reduction="none").sum(1)
        return (raw - targets).square().sum(1) / 2

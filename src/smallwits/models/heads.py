"""What a network's raw outputs mean, and the loss that goes with that."""

from enum import IntEnum

from torch import Tensor
from torch.nn import functional

SURE = 1 - 1e-6


class Head(IntEnum):
    VALUE = 0
    """tanh, and half the squared error."""
    REGRESSION = 1
    """The output as it is, and half the squared error."""
    LABELS = 2
    """A sigmoid per output, and log loss."""

    def predict(self, raw: Tensor) -> Tensor:
        if self is Head.REGRESSION:
            return raw
        return raw.tanh() if self is Head.VALUE else raw.sigmoid()

    def raw(self, predictions: Tensor) -> Tensor:
        """The inverse of `predict`, kept finite."""
        if self is Head.REGRESSION:
            return predictions
        return (
            predictions.clamp(-SURE, SURE).atanh()
            if self is Head.VALUE
            else predictions.logit(1 - SURE)
        )

    def loss(self, raw: Tensor, targets: Tensor) -> Tensor:
        """Summed over the outputs: [rows]."""
        if self is Head.LABELS:
            return functional.binary_cross_entropy_with_logits(raw, targets, reduction="none").sum(
                1
            )
        return (self.predict(raw) - targets).square().sum(1) / 2

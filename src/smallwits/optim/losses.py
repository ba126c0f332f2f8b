"""What a network's raw outputs mean, and the loss that goes with that."""

from enum import IntEnum
from functools import partial

from torch import Tensor
from torch.nn import functional

SURE = 1 - 1e-6


class Loss(IntEnum):
    VALUE = 0
    """tanh, and half the squared error."""
    REGRESSION = 1
    """The output as it is, and half the squared error."""
    LABELS = 2
    """A sigmoid per output, and log loss."""
    POLICY_AND_VALUE = 3
    """A softmax over all but the last output, tanh on the last, and log loss for both."""

    @staticmethod
    def policy_and_value(raw: Tensor) -> tuple[Tensor, Tensor]:
        return raw[:, :-1], raw[:, -1].tanh()

    def predict(self, raw: Tensor) -> Tensor:
        if self is Loss.REGRESSION:
            return raw
        return raw.tanh() if self is Loss.VALUE else raw.sigmoid()

    def raw(self, predictions: Tensor) -> Tensor:
        """The inverse of `predict`, kept finite."""
        if self is Loss.REGRESSION:
            return predictions
        return (
            predictions.clamp(-SURE, SURE).atanh()
            if self is Loss.VALUE
            else predictions.logit(1 - SURE)
        )

    def per_row(self, raw: Tensor, targets: Tensor, value_weight: float = 1.0) -> Tensor:
        """Summed over the outputs: [rows]. `value_weight` is that of the value beside a policy."""
        log_loss = partial(functional.binary_cross_entropy_with_logits, reduction="none")
        if self is Loss.LABELS:
            return log_loss(raw, targets).sum(1)
        if self is Loss.POLICY_AND_VALUE:
            policy = functional.cross_entropy(raw[:, :-1], targets[:, :-1], reduction="none")
            return policy + value_weight * log_loss(2 * raw[:, -1], (1 + targets[:, -1]) / 2)
        return (self.predict(raw) - targets).square().sum(1) / 2

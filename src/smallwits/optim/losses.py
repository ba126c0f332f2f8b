"""The built-in losses, each with the activation that turns raw outputs into predictions."""

from enum import Enum, auto
from functools import partial

from torch import Tensor
from torch.nn import functional

MAX_PREDICTION = 1 - 1e-6
"""Predictions are clamped to this, so that inverting tanh or the sigmoid stays finite."""


class Loss(Enum):
    VALUE = auto()
    """The prediction is the tanh of the output. The loss is half the squared error."""
    REGRESSION = auto()
    """The prediction is the output itself. The loss is half the squared error."""
    LABELS = auto()
    """Each output is the logit of one label. The loss is binary cross-entropy."""
    POLICY_AND_VALUE = auto()
    """The outputs are move logits and then a value before tanh. Both use cross-entropy."""

    @staticmethod
    def policy_and_value(raw: Tensor) -> tuple[Tensor, Tensor]:
        """Split raw outputs into logits, [batch, moves], and values from -1 to 1, [batch]."""
        return raw[:, :-1], raw[:, -1].tanh()

    def predict(self, raw: Tensor) -> Tensor:
        if self is Loss.REGRESSION:
            return raw
        return raw.tanh() if self is Loss.VALUE else raw.sigmoid()

    def raw(self, predictions: Tensor) -> Tensor:
        """The raw outputs that would give `predictions`: the inverse of `predict`."""
        if self is Loss.REGRESSION:
            return predictions
        if self is Loss.VALUE:
            return predictions.clamp(-MAX_PREDICTION, MAX_PREDICTION).atanh()
        return predictions.logit(1 - MAX_PREDICTION)

    def per_row(self, raw: Tensor, targets: Tensor, value_weight: float = 1.0) -> Tensor:
        """[rows]: the loss, summed over outputs. `value_weight` is for `POLICY_AND_VALUE`."""
        log_loss = partial(functional.binary_cross_entropy_with_logits, reduction="none")
        if self is Loss.LABELS:
            return log_loss(raw, targets).sum(1)
        if self is Loss.POLICY_AND_VALUE:
            policy = functional.cross_entropy(raw[:, :-1], targets[:, :-1], reduction="none")
            # As tanh(x) = 2 * sigmoid(2x) - 1, 2x is the logit of the value rescaled to [0, 1].
            return policy + value_weight * log_loss(2 * raw[:, -1], (1 + targets[:, -1]) / 2)
        return (self.predict(raw) - targets).square().sum(1) / 2

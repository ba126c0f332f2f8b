"""L-BFGS on a whole data set, one iteration at a time."""

from collections.abc import Callable, Iterable
from typing import Annotated

import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn.utils import parameters_to_vector

from smallwits.core.bounds import NonNegative


class LBFGS(torch.optim.LBFGS):
    """PyTorch's L-BFGS with an L2 penalty.

    `penalty` is scikit-learn's `alpha`: the summed loss gains `penalty / 2` times the sum of the
    squared weights, not counting biases.
    """

    def __init__(
        self,
        params: Iterable[nn.Parameter],
        penalty: NonNegative,
        history: Annotated[int, Field(ge=1, le=1000)],
    ) -> None:
        self.weights = list(params)
        super().__init__(
            self.weights,
            max_iter=1,
            max_eval=25,
            history_size=history,
            line_search_fn="strong_wolfe",
        )
        self.penalty = penalty
        self.last_evaluation: tuple[Tensor, Tensor] | None = None

    def iterate(self, summed_loss: Callable[[], Tensor], rows: int) -> float:
        """Run one iteration, and return the mean loss before it. The data must never change."""

        def evaluate() -> Tensor:
            # An iteration first evaluates the point at which the last line search ended. Reusing
            # that loss and gradient halves the work.
            point = parameters_to_vector(self.weights).detach()
            if self.last_evaluation is None or not torch.equal(point, self.last_evaluation[0]):
                self.zero_grad()
                squares = sum(w.square().sum() for w in self.weights if w.dim() > 1)
                loss = (summed_loss() + self.penalty / 2 * squares) / rows
                loss.backward()
                self.last_evaluation = point, loss.detach()
            return self.last_evaluation[1]

        return float(self.step(evaluate))

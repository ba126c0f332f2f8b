"""Runs Adagrad for an n-tuple network in Numba, touching only the weights that each row uses."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch
from numpy import float32 as f32
from torch import Tensor
from torch.optim import Adagrad

from smallwits.models.ntuple import NTupleNetwork
from smallwits.optim.compiled.ntuple_kernels import adagrad_updates
from smallwits.optim.compiled.routine import Agreement, Floats, Routine, UnsupportedError, Update
from smallwits.optim.descent import Descent

ROWS_AT_ONCE = 1000
DECAYS = "lr_decay", "weight_decay"


class NTupleRoutine(Routine):
    tensor_starts = np.array([0])

    def __init__(
        self, network: NTupleNetwork, descent: Descent, loss_name: str, batch_size: int
    ) -> None:
        self.network, self.settings = network, descent.optimizer.param_groups[0]
        if type(descent.optimizer) is not Adagrad or any(map(self.settings.get, DECAYS)):
            raise UnsupportedError("the optimizer is not plain Adagrad")
        if batch_size != 1 or loss_name != "mse" or descent.max_grad_norm:
            raise UnsupportedError("n-tuples are compiled only for one row, mse and no clipping")
        self.weights = network.weight.detach().numpy()[:, 0]
        self.state = descent.optimizer.state[network.weight]
        # Numba does not check array bounds. This view raises an error if the size is wrong, as it
        # could be after loading a damaged checkpoint.
        self.squares = self.state["sum"].view(len(self.weights)).numpy()

    def fits(self, features: Tensor, targets: Tensor) -> bool:
        return targets.shape == (len(features), 1)

    def update(self, features: Tensor, targets: Tensor, batch_size: int, updates: int) -> float:
        lr, eps, loss = f32(self.settings["lr"]), f32(self.settings["eps"]), 0.0
        for done in range(0, updates, len(features)):  # Each pass over the rows.
            for rows in torch.arange(min(len(features), updates - done)).split(ROWS_AT_ONCE):
                indices, wanted = self.network.indices(features[rows]), targets[rows, 0].numpy()
                loss += adagrad_updates(self.weights, self.squares, lr, eps, indices, wanted)
        return loss

    def compare(self, features: Tensor, by_pytorch: Update, by_routine: Update) -> Agreement:
        agreement = super().compare(features, by_pytorch, by_routine)
        gradient = self.network.weight.grad
        # A dense gradient, as from a penalty on all weights, reaches beyond the compared ones.
        return agreement if gradient is not None and gradient.is_sparse else Agreement(False, False)

    def read(self, features: Tensor) -> Floats:
        used = self.network.indices(features).ravel()
        return np.stack([self.weights[used], self.squares[used]])

    def write(self, features: Tensor, values: Floats) -> None:
        used = self.network.indices(features).ravel()
        self.weights[used], self.squares[used] = values

    @contextmanager
    def undone(self, features: Tensor) -> Iterator[None]:
        steps = self.state["step"].clone()
        with super().undone(features):
            yield
        self.state["step"] = steps

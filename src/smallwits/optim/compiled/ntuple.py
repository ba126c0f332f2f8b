"""Runs Adagrad for an n-tuple network in Numba, touching only the weights that each row uses."""

from numpy import float32 as f32
from torch import Tensor
from torch.optim import Adagrad, Optimizer

from smallwits.models.ntuple import NTupleNetwork
from smallwits.optim.compiled.ntuple_kernels import adagrad_updates
from smallwits.optim.losses import Loss

ROWS_AT_ONCE = 1000
UNSUPPORTED_SETTINGS = ("lr_decay", "weight_decay", "maximize")


def fallback_reason(
    network: NTupleNetwork, optimizer: Optimizer, loss: Loss, batch_size: int
) -> str | None:
    """Why `update` cannot stand in for autograd here, or None if it can."""
    if not (network.can_use_numba() and loss is Loss.VALUE):
        return "the model is not a value network on the CPU"
    settings = optimizer.param_groups[0]
    if type(optimizer) is not Adagrad or any(map(settings.get, UNSUPPORTED_SETTINGS)):
        return "the optimizer is not plain Adagrad"
    return None if batch_size == 1 else "a batch has more than one row"


def update(
    network: NTupleNetwork, optimizer: Optimizer, features: Tensor, targets: Tensor
) -> float:
    """Make one update for each row, in order, and return the summed loss."""
    settings, state = optimizer.param_groups[0], optimizer.state[network.weight]
    weights = network.weight.detach().numpy()[:, 0]
    # Numba does not check array bounds. These views raise an error if a size is wrong, as it could
    # be after loading a damaged checkpoint.
    squares, targets = state["sum"].view(len(weights)).numpy(), targets.view(len(features))
    lr, eps, loss = f32(settings["lr"]), f32(settings["eps"]), 0.0
    for rows, wanted in zip(features.split(ROWS_AT_ONCE), targets.split(ROWS_AT_ONCE), strict=True):
        loss += adagrad_updates(weights, squares, lr, eps, network.indices(rows), wanted.numpy())
    return loss

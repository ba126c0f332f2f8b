import pytest
import torch
from torch import nn

from smallwits.optim import Muon


def moved(shape, optimizer, seen_as=None):
    """Weights that started at zero, after five steps along fixed random gradients."""
    torch.manual_seed(0)
    weights = nn.Parameter(torch.zeros(seen_as or shape))
    optimizer = optimizer([weights, nn.Parameter(torch.zeros(2, 2))], lr=0.1, momentum=0.9)
    for gradient in torch.randn(5, *shape):
        weights.grad = gradient.view_as(weights)
        optimizer.step()
    return weights.detach().view(shape)


def pytorchs(*parameters, **settings):
    return torch.optim.Muon(*parameters, **settings, weight_decay=0, adjust_lr_fn="match_rms_adamw")


@pytest.mark.parametrize(
    ("shape", "matrix"),
    [((8, 20), None), ((20, 8), None), ((9,), (1, 9)), ((4, 2, 3, 3), (4, 18))],
)
def test_it_steps_as_pytorchs_does_on_the_weights_as_a_matrix(shape, matrix):
    ours, theirs = moved(shape, Muon), moved(shape, pytorchs, matrix)
    assert (ours - theirs).norm() < 0.05 * theirs.norm()

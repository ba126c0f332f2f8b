import copy
from functools import partial

import pytest
import torch
from torch.optim import SGD, Adam, AdamW

from smallwits.models import MLP, ResidualMLP
from smallwits.optim.losses import Loss
from smallwits.optim.updater import Updater

OPTIMIZERS = {
    "amsgrad": partial(Adam, lr=1e-3, amsgrad=True),
    "adam": partial(Adam, lr=1e-3, betas=(0.8, 0.9), weight_decay=0.01),
    "sgd": partial(SGD, lr=1e-2, weight_decay=0.01),
}


def updater(network, optimizer=OPTIMIZERS["amsgrad"], loss=Loss.VALUE, batch=1, compiled=True):
    return Updater(network, optimizer(network.parameters()), loss, batch, compiled)


def rows(count, outputs=1):
    generator = torch.Generator().manual_seed(0)
    return torch.randn(count, 6, generator=generator), torch.rand(
        count, outputs, generator=generator
    )


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
@pytest.mark.parametrize("loss", [Loss.VALUE, Loss.REGRESSION, Loss.LABELS])
@pytest.mark.parametrize(
    ("hidden", "activation", "batch"),
    [
        ([18, 9, 9], "tanh", 1),
        ([40], "relu", 1),
        ([], "tanh", 3),
        ([9, 5], "tanh", 16),
        ([33, 9], "relu", 16),
    ],
)
def test_compiled_updates_equal_autograd(optimizer, loss, hidden, activation, batch):
    torch.manual_seed(0)
    network = MLP(6, 2, hidden, activation)
    fast = updater(network, OPTIMIZERS[optimizer], loss, batch)
    slow = updater(copy.deepcopy(network), OPTIMIZERS[optimizer], loss, batch, compiled=False)
    assert fast.fallback_reason is None
    for count in (35, 0, 17):
        assert fast(*rows(count, 2)) == pytest.approx(slow(*rows(count, 2)), rel=1e-5)
    torch.testing.assert_close(network.state_dict(), slow.network.state_dict())
    moments = [part.optimizer.state_dict()["state"] for part in (fast, slow)]
    torch.testing.assert_close(*moments, check_dtype=False)


def test_saturated_units_equal_autograd():
    torch.manual_seed(0)
    network, (features, targets) = MLP(6, 1, [9]), rows(50)
    slow = updater(copy.deepcopy(network), OPTIMIZERS["sgd"], compiled=False)
    updater(network, OPTIMIZERS["sgd"])(features * 8, targets)
    slow(features * 8, targets)
    torch.testing.assert_close(network.state_dict(), slow.network.state_dict(), atol=1e-4, rtol=0)


@pytest.mark.parametrize("first_compiled", [True, False])
def test_either_path_continues_from_the_others_state(first_compiled):
    torch.manual_seed(0)
    first = updater(MLP(6, 1, [5]), compiled=first_compiled)
    second = updater(MLP(6, 1, [5]), compiled=not first_compiled)
    first(*rows(20))
    second.load_state_dict(copy.deepcopy(first.state_dict()))
    first(*rows(20))
    second(*rows(20))
    torch.testing.assert_close(first.network.state_dict(), second.network.state_dict())


def test_anything_unusual_takes_the_autograd_path():
    class Subclass(MLP):
        pass

    hooked, watched, frozen = (MLP(6, 1, [5]) for _ in range(3))
    hooked[1].register_forward_hook(lambda *_: None)
    watched[0].weight.register_hook(lambda gradient: gradient * 0)
    frozen[0].bias.requires_grad_(False)
    for network in (Subclass(6, 1, [5]), hooked, watched, frozen, MLP(6, 1, [5]).double()):
        assert "autograd" in updater(network).describe()
    for optimizer in (AdamW, partial(SGD, momentum=0.9), partial(Adam, maximize=True)):
        assert "autograd" in updater(MLP(6, 1, [5]), optimizer).describe()


def test_idle_moments_become_zero_and_never_denormal():
    fast, (features, targets) = updater(MLP(6, 1, [5])), rows(3000)
    features[1:, 0] = 0
    fast(features, targets)
    assert (fast.optimizer.state[fast.network[0].weight]["exp_avg"][:, 0] == 0).all()


@pytest.mark.parametrize("compiled", [True, False])
def test_weights_lost_in_the_last_update_show_as_a_nan_loss(compiled):
    features, targets = rows(1)
    reckless = updater(MLP(6, 1, []), partial(SGD, lr=1e38), Loss.REGRESSION, compiled=compiled)
    assert torch.tensor(reckless(features * 1000, targets)).isnan()


def test_mixed_precision_follows_the_exact_updates_closely_and_keeps_exact_weights():
    torch.manual_seed(0)
    start, steps = ResidualMLP(6, 1, 16, 1, gated=True), []
    for mixed in (False, True):
        network = copy.deepcopy(start)
        optimizer = SGD(network.parameters(), lr=1e-2)
        Updater(network, optimizer, Loss.VALUE, 10, False, mixed_precision=mixed)(*rows(25))
        steps.append(network.first.weight - start.first.weight)
    exact, rough = steps
    assert rough.dtype == torch.float32
    assert 0 < (rough - exact).norm() < 0.05 * exact.norm()

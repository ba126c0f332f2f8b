"""The compiled routines equal autograd, and step aside when they do not."""

import copy
from functools import partial

import pytest
import torch
from torch.nn.functional import binary_cross_entropy_with_logits, huber_loss, mse_loss
from torch.optim import SGD, Adam, AdamW, RMSprop

from smallwits.models import MLP
from smallwits.optim.descent import Descent
from smallwits.optim.updater import Updater

OPTIMIZERS = {
    "amsgrad": partial(Adam, lr=1e-3, amsgrad=True),
    "adam": partial(Adam, lr=1e-3, betas=(0.8, 0.9), weight_decay=0.01),
    "adamw": partial(AdamW, lr=1e-3, weight_decay=0.5),
    "sgd": partial(SGD, lr=1e-2, weight_decay=0.01),
}
LOSSES = {
    "mse": lambda raw, y: mse_loss(raw.tanh(), y) / 2,
    "rmse": lambda raw, y: mse_loss(raw.tanh(), y).sqrt(),
    "huber": lambda raw, y: huber_loss(raw.tanh(), y, delta=0.1),
    "regression": lambda raw, y: mse_loss(raw, y) * y.shape[1] / 2,
    "labels": lambda raw, y: binary_cross_entropy_with_logits(raw, y) * y.shape[1],
}


def updater(network, optimizer="amsgrad", loss="mse", batch=1, compiled=True, clip=None):
    descent = Descent(
        network, OPTIMIZERS.get(optimizer, optimizer)(network.parameters()), None, clip
    )
    return Updater(descent, lambda x, y: LOSSES[loss](network(x), y), loss, batch, compiled)


def rows(count, outputs=1):
    generator = torch.Generator().manual_seed(0)
    features = torch.randn(count, 6, generator=generator)
    return features, torch.rand(count, outputs, generator=generator)


def weights(updater):
    return updater.descent.network.state_dict()


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize(
    ("hidden", "activation", "batch", "clip"),
    [
        ([18, 9, 9], "tanh", 1, None),
        ([40], "relu", 1, 0.3),
        ([], "tanh", 3, None),
        ([9, 5], "tanh", 16, 0.01),
        ([33, 9], "relu", 16, None),
    ],
)
def test_compiled_updates_equal_autograd(optimizer, loss, hidden, activation, batch, clip):
    torch.manual_seed(0)
    outputs = 2 if loss in ("regression", "labels") else 1
    network = MLP(6, outputs, hidden, activation)
    fast = updater(network, optimizer, loss, batch, clip=clip)
    slow = updater(copy.deepcopy(network), optimizer, loss, batch, compiled=False, clip=clip)
    for count, updates in (35, None), (0, None), (17, None), (5, 7):
        batches = *rows(count, outputs), updates
        assert fast(*batches) == pytest.approx(slow(*batches), rel=1e-5)
    assert fast.routine
    assert fast.descent.updates == slow.descent.updates
    torch.testing.assert_close(weights(fast), weights(slow))
    moments = [part.descent.optimizer.state_dict()["state"] for part in (fast, slow)]
    torch.testing.assert_close(*moments)


def test_saturated_units_equal_autograd():
    torch.manual_seed(0)
    network, (features, targets) = MLP(6, 1, [9]), rows(50)
    fast, slow = updater(network, "sgd"), updater(copy.deepcopy(network), "sgd", compiled=False)
    for each in fast, slow:
        each(features * 8, targets)
    assert fast.routine
    torch.testing.assert_close(weights(fast), weights(slow), atol=1e-4, rtol=0)


@pytest.mark.parametrize("first_compiled", [True, False])
def test_either_path_continues_from_the_others_state(first_compiled):
    torch.manual_seed(0)
    first = updater(MLP(6, 1, [5]), compiled=first_compiled)
    second = updater(MLP(6, 1, [5]), compiled=not first_compiled)
    first(*rows(20))
    second.load_state_dict(copy.deepcopy(first.state_dict()))
    first(*rows(20))
    second(*rows(20))
    torch.testing.assert_close(weights(first), weights(second))


class Doubled(MLP):
    def forward(self, features):
        return 2 * super().forward(features)


class Noisy(MLP):
    def forward(self, features):
        return super().forward(torch.nn.functional.dropout(features, 0.5, self.training))


def two_rates(parameters):
    first, *others = parameters
    return Adam([{"params": others}, {"params": [first], "lr": 2e-3}], lr=1e-3)


@pytest.mark.parametrize(
    ("model", "change", "optimizer"),
    [
        (Doubled, None, "amsgrad"),
        (Noisy, None, "amsgrad"),
        (MLP, lambda net: net[1].register_forward_hook(lambda _, x, y: y + 0.01), "amsgrad"),
        (MLP, lambda net: net[0].weight.register_hook(lambda gradient: gradient * 0.9), "adam"),
        (MLP, lambda net: net[2].bias.requires_grad_(False), "amsgrad"),
        (MLP, lambda net: net.append(torch.nn.LayerNorm(1)), "amsgrad"),
        (partial(MLP, activation="gelu"), None, "amsgrad"),
        (MLP, None, partial(SGD, momentum=0.9)),
        (MLP, None, partial(Adam, maximize=True)),
        (MLP, None, RMSprop),
        (MLP, None, two_rates),
    ],
)
def test_whatever_the_routine_does_not_reproduce_trains_as_by_autograd(model, change, optimizer):
    def trained(compiled):
        torch.manual_seed(0)
        network = model(6, 1, [500])
        if change:
            change(network)
        each = updater(network, optimizer, batch=4, compiled=compiled)
        each(*rows(20))
        return each

    asked, plain = trained(True), trained(False)
    assert "by autograd" in asked.describe()
    torch.testing.assert_close(weights(asked), weights(plain), rtol=0, atol=1e-7)


def test_a_subclass_or_a_hook_that_changes_nothing_keeps_the_routine():
    network = type("Subclass", (MLP,), {})(6, 1, [5])
    network[1].register_forward_hook(lambda *_: None)
    fast = updater(network)
    fast(*rows(20))
    assert "compiled routine" in fast.describe()


def test_a_difference_that_comes_late_is_announced_once_and_remembered(capsys):
    network = MLP(6, 1, [5])
    fast = updater(network)
    fast(*rows(20))
    hook = network[1].register_forward_hook(lambda _, x, y: y / 2)
    fast(*rows(20))
    fast(*rows(20))
    assert capsys.readouterr().out.count("goes on by autograd") == 1
    hook.remove()
    resumed = updater(network)
    resumed.load_state_dict(fast.state_dict())
    assert not resumed.routine


def test_idle_moments_become_zero_and_never_denormal():
    network, (features, targets) = MLP(6, 1, [5]), rows(3000)
    features[1:, 0] = 0
    (fast := updater(network))(features, targets)
    assert (fast.descent.optimizer.state[network[0].weight]["exp_avg"][:, 0] == 0).all()


@pytest.mark.parametrize("compiled", [True, False])
def test_weights_lost_in_the_last_update_show_as_a_nan_loss(compiled):
    features, targets = rows(1)
    reckless = updater(MLP(6, 1, []), partial(SGD, lr=1e38), "regression", compiled=compiled)
    assert torch.tensor(reckless(features * 1000, targets)).isnan()

"""What a resume takes from the checkpoint, and what from the config."""

import pytest
import torch

import smallwits
from smallwits.optim.descent import Descent
from tests.runs import assert_same, stored


class Slowing(torch.optim.Optimizer):
    """Keeps four kinds of running state in `param_groups`: a default, a new key, a tensor, `lr`."""

    def __init__(self, params, lr: float, scale: float = 1.0):
        super().__init__(params, {"lr": lr, "scale": scale, "steps": 0, "size": torch.ones(())})

    @torch.no_grad()
    def step(self):
        for group in self.param_groups:
            group["steps"] += 1
            group["warmth"] = group.get("warmth", 0.0) + 0.01
            group["size"].mul_(0.99)
            group["lr"] *= 0.999
            rate = group["lr"] * group["scale"] * group["size"] * group["warmth"] / group["steps"]
            for weights in group["params"]:
                weights.sub_(rate * weights.grad)


def stepped(optimizer):
    network = torch.nn.Linear(2, 1)
    descent = Descent(network, optimizer(network.parameters(), lr=0.5))
    descent.optimize(network(torch.ones(2)).sum() for _ in range(3))
    return descent


@pytest.mark.parametrize(
    ("unit", "half", "keys"),
    [
        ("games", 30, "learner=td learner.parallel_games=20 learner.batch_size=16"),
        ("games", 30, "learner=ppo learner.parallel_games=20"),
        ("games", 30, "model=policy_value_net learner.parallel_games=20 player.simulations=0"),
        ("epochs", 1, "model=linear encoding=onehot folds=2"),
    ],
)
@pytest.mark.slow
def test_an_optimizer_with_running_state_in_its_groups_resumes_exactly(tmp_path, unit, half, keys):
    (tmp_path / "optimizer").mkdir()
    (tmp_path / "optimizer/slowing.yaml").write_text(f"_target_: {__name__}.Slowing\nlr: 1.0")
    own = f"hydra.searchpath=[file://{tmp_path}]", "optimizer=slowing", "game=hexapawn"
    straight = smallwits.train(*own, *keys.split(), f"{unit}={2 * half}", folder=tmp_path / "one")
    halves = smallwits.train(*own, *keys.split(), f"{unit}={half}", folder=tmp_path / "two")
    smallwits.train(f"resume={halves.folder}", f"{unit}={2 * half}", f"trust=[{__name__}]")
    assert_same(stored(halves.folder)["learner"], stored(straight.folder)["learner"])


def test_a_setting_that_the_optimizer_never_changed_comes_from_the_config():
    state, resumed = stepped(Slowing).state_dict(), stepped(Slowing)
    state["optimizer"]["param_groups"][0] |= {"scale": -7.0, "steps": 50}
    resumed.load_state_dict(state)
    (group,) = resumed.optimizer.param_groups
    assert (group["scale"], group["steps"]) == (1.0, 50)


def test_no_checkpoint_changes_a_setting_of_a_built_in_optimizer():
    state, resumed = stepped(torch.optim.Adam).state_dict(), stepped(torch.optim.Adam)
    assert "running_keys" not in state
    state["optimizer"]["param_groups"][0]["lr"] = -7.0
    resumed.load_state_dict(state | {"running_keys": [["lr"]]})
    assert resumed.optimizer.param_groups[0]["lr"] == 0.5

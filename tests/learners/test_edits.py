"""The PyTorch that a researcher edits is what runs, with or without the compiled routines."""

from dataclasses import dataclass, replace

import pytest
import torch

from benchmarks.measure import advance
from smallwits.learners.model_free.rollout import Environment
from smallwits.learners.td import OnlineTD, TDLearner, learner, online
from smallwits.learners.td.learner import ValueLearner
from smallwits.models import MLP, NTupleNetwork
from smallwits.optim.losses import Loss
from smallwits.training.job import learner_for

RECIPES = {
    "default": ("learner.parallel_games=20 learner.updates_per_round=5", 40),
    "published": ("experiment=published_value_net", 12),
    "in rounds": ("learner=monte_carlo learner.parallel_games=6", 12),
}
EDITS = {
    "loss": (ValueLearner, "loss", lambda old: lambda *it: old(*it) ** 2),
    "targets": (ValueLearner, "targets", lambda old: lambda *it: old(*it) * 0.98),
    "forward": (MLP, "forward", lambda old: lambda *it: old(*it) + 0.05),
    "step": (torch.optim.Adam, "step", lambda old: lambda it: old(it) or old(it)),
    "play": (
        learner,
        "play_games",
        lambda old: lambda rules, _, *it: old(rules, rules.player, *it),
    ),
}


def weights_after(keys, units, *more):
    trained = learner_for(*keys.split(), *more)
    advance(trained, units)
    return torch.cat([part.flatten().float() for part in trained.network_state().values()])


def check_edit(monkeypatch, keys, units, owner, name, edit):
    before = weights_after(keys, units)
    monkeypatch.setattr(owner, name, edit(getattr(owner, name)))
    after = weights_after(keys, units)
    assert not torch.equal(after, before)
    torch.testing.assert_close(after, weights_after(keys, units, "compiled=false"))


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("recipe", RECIPES)
def test_an_edit_changes_the_weights_as_it_does_without_numba(monkeypatch, recipe, edit):
    check_edit(monkeypatch, *RECIPES[recipe], *EDITS[edit])


def test_so_does_an_edit_to_how_the_published_recipe_learns_a_game(monkeypatch):
    def twice(old):
        return lambda *it: old(*it) and old(*it)

    check_edit(monkeypatch, *RECIPES["published"], OnlineTD, "learn_round", twice)


@pytest.mark.parametrize(
    "edit", [EDITS["loss"], (NTupleNetwork, "forward", lambda old: lambda *it: old(*it) * 2)]
)
def test_so_does_an_edit_to_n_tuples(monkeypatch, edit):
    check_edit(monkeypatch, "model=ntuple model.tuples=4 learner.parallel_games=5", 10, *edit)


def test_an_edit_that_does_not_show_while_the_n_tuples_are_0_is_seen_soon(monkeypatch):
    def without_tanh(learner, features, targets):
        return (learner.network(features) - targets).square().mean() / 2

    monkeypatch.setattr(ValueLearner, "loss", without_tanh)
    trained = learner_for("model=ntuple", "learner.parallel_games=20", "optimizer.lr=0.02")
    advance(trained, 100)
    assert "by autograd" in trained.describe()


def test_n_tuples_play_by_their_edited_definition(monkeypatch):
    trained = learner_for("model=ntuple", "model.tuples=4")
    features = trained.encoding(trained.game.initial(1, "cpu"))
    monkeypatch.setattr(NTupleNetwork, "_by_torch", lambda _, rows: torch.ones(len(rows), 1))
    with torch.no_grad():
        trained.network.weight.normal_()
        assert trained.network(features).item() == 1


@pytest.mark.parametrize("keys", ["", "learner.opponent=random learner.opening_moves=2"])
def test_model_free_play_is_compiled_until_it_is_edited(monkeypatch, keys):
    def good_moves():
        advance(trained := learner_for("learner=q_learning", *keys.split()), 5000)
        return trained.state_dict()["values"] > 0, trained.environment.compiled

    def drawn_games(environment, *arguments, play=Environment.play_in_torch):
        played = play(environment, *arguments)
        return replace(played, rows=played.rows._replace(rewards=0 * played.rows.rewards))

    learned, is_compiled = good_moves()
    assert learned.any() and is_compiled
    monkeypatch.setattr(Environment, "play_in_torch", drawn_games)
    assert not good_moves()[0].any()


def test_so_does_an_edit_to_a_supervised_loss(monkeypatch):
    squared = Loss, "per_row", lambda old: lambda *it: old(*it) ** 2
    check_edit(monkeypatch, "model=linear learner.batch_size=2000", 1, *squared)


def test_an_edit_between_a_stop_and_a_resume_is_seen_at_once(monkeypatch):
    stopped, resumed = (learner_for("experiment=published_value_net") for _ in range(2))
    advance(stopped, 700)
    resumed.load_state_dict(stopped.state_dict())
    owner, name, edit = EDITS["targets"]
    monkeypatch.setattr(owner, name, edit(getattr(owner, name)))
    resumed.step(1)
    assert "by autograd" in resumed.describe()


@pytest.mark.parametrize(
    ("keys", "units"),
    [
        ("", 20_000),
        ("experiment=published_value_net", 100_000),
        ("learner=online_td", 40_000),
        ("game=hex", 5000),
        ("game=hex learner=monte_carlo", 5000),
        ("model=ntuple", 5000),
        ("model=mlp_1000", 3),
    ],
)
@pytest.mark.slow
def test_an_unedited_recipe_stays_compiled(keys, units):
    trained = learner_for(*keys.split())
    advance(trained, units)
    assert "by the compiled routine" in trained.describe()


@dataclass(kw_only=True, eq=False)
class WithExtraTarget(TDLearner):
    extra_weight: float = 1

    def targets(self, games):
        return torch.cat([super().targets(games), games.moves_left[..., None] / 9], dim=2)

    def loss(self, features, targets):
        extra = (self.network(features) - targets[:, 1:]).square().mean()
        return super().loss(features, targets[:, :1]) + self.extra_weight * extra


def test_a_subclass_with_a_second_target_inherits_every_key_and_adds_its_own():
    keys, games = RECIPES["default"]
    own = f"learner._target_={__name__}.WithExtraTarget", "learner.loss=huber"
    with_none = weights_after(keys, games, *own, "+learner.extra_weight=0")
    torch.testing.assert_close(with_none, weights_after(keys, games, own[1]))
    assert not torch.allclose(with_none, weights_after(keys, games, *own))


def test_chaotic_single_updates_raise_no_false_alarm():
    for seed in range(3):
        trained = learner_for(
            "learner=online_td", "optimizer=adam", "optimizer.lr=3e-3", f"seed={seed}"
        )
        trained.step(1)
        assert "by the compiled routine" in trained.describe()


@pytest.mark.parametrize("penalty", [False, True])
def test_a_decay_of_all_n_tuple_weights_goes_through_autograd(monkeypatch, penalty):
    def with_penalty(learner, *batch, loss=ValueLearner.loss):
        return loss(learner, *batch) + 1e-6 * learner.network.weight.square().sum()

    keys = ["model=ntuple", "model.tuples=4", "learner.parallel_games=2"]
    if penalty:
        monkeypatch.setattr(ValueLearner, "loss", with_penalty)
    trained = learner_for(*keys, *([] if penalty else ["+optimizer.weight_decay=1e-4"]))
    trained.step(2)
    assert "by autograd" in trained.describe()


class Model(torch.nn.Sequential):
    """Its first layer is wider than the encoding, so a kernel would read past each row."""

    def __init__(self, inputs, outputs, hidden, activation, init):
        super().__init__(torch.nn.Linear(2 * inputs, outputs))

    def forward(self, features):
        return super().forward(features.repeat(1, 2))


class GivesTwo(Model):
    def forward(self, features):
        return super().forward(features), features


class Squeezes(Model):
    def forward(self, features):
        return super().forward(features)[:, 0]


class TooWide(Model):
    def forward(self, features):
        return super().forward(features).repeat(1, 2)


class KeepsRows(TDLearner):
    def loss(self, features, targets):
        return self.network(features) - targets


class DropsAColumn(TDLearner):
    def loss(self, features, targets):
        return super().loss(features, targets[:, 0])


class Undecorated(TDLearner):
    weight: float = 1


def test_a_model_that_reshapes_its_input_never_reaches_a_kernel(monkeypatch):
    monkeypatch.setattr(online, "play_and_learn", None)
    trained = learner_for("experiment=published_value_net", f"model._target_={__name__}.Model")
    trained.step(1)
    assert "by autograd" in trained.describe()


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ("model._target_=HERE.GivesTwo", "must give one tensor, [batch, 1], but for 2 positions"),
        ("model._target_=HERE.Squeezes", "it gave a tensor of shape [2]"),
        ("model._target_=HERE.TooWide learner=ppo", "must give one tensor, [batch, 10]"),
        ("model._target_=HERE.TooWide learner=supervised", "must give one tensor, [batch, 9]"),
        ("model._target_=__main__.Mine", "move the class into a module"),
        ("learner._target_=smallwits.Learner", "is not complete; define agent, load_state_dict"),
        ("learner._target_=HERE.KeepsRows", "a loss must be one number"),
        ("learner._target_=HERE.DropsAColumn", "both must be [rows, 1]"),
        ("learner._target_=HERE.Undecorated +learner.weight=2", "put @dataclass"),
    ],
)
def test_a_common_slip_in_a_subclass_gets_one_line(refusal, keys, words):
    assert words in refusal("train", "games=5", *keys.replace("HERE", __name__).split())

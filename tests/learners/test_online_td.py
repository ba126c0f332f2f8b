import pytest
import torch

from benchmarks.measure import advance
from benchmarks.value_net import PlainLoop
from smallwits.solvers import limits
from smallwits.training import job
from tests.runs import assert_same


def learner_for(*overrides):
    named = any(key.startswith(("learner=", "experiment=")) for key in overrides)
    return job.learner_for(*overrides, *([] if named else ["learner=online_td"]))


def weights_after(games, *overrides):
    learner = learner_for(*overrides)
    advance(learner, games)
    return learner.state_dict()["network"]


def test_one_game_at_once_is_exactly_the_published_order():
    # Without exploration both loops are deterministic, and each game depends on the last update.
    overrides = ["experiment=published_value_net", "optimizer.lr=1e-2"]
    ours, plain = learner_for(*overrides, "learner.exploration=0"), PlainLoop()
    plain.network.load_state_dict(ours.state_dict()["network"])
    plain.optimizer.param_groups[0]["lr"] = 1e-2
    advance(ours, 20)
    plain.train(20, exploration=0)
    assert sum(count > 0 for count in ours.tally) > 1
    torch.testing.assert_close(
        ours.state_dict()["network"], plain.network.state_dict(), atol=1e-4, rtol=0
    )


@pytest.mark.parametrize(
    "recipe",
    [
        "experiment=published_value_net",
        "learner.update_per_error=5",
        "learner=monte_carlo learner.update_per_error=2 learner.batch_size=3 optimizer=sgd",
        "game=dots_and_boxes learner.td_lambda=0.7 learner.exploration=0.3 learner.batch_size=1",
    ],
)
def test_the_compiled_loop_learns_what_autograd_learns_from_rounds_of_one_game(recipe):
    ours, theirs = (
        learner_for(*recipe.split(), "learner.parallel_games=1", f"compiled={compiled}")
        for compiled in (True, False)
    )
    metrics = ours.step(20)
    rows = [theirs.step(20)["train/rows_per_game"] for _ in range(20)]
    assert "compiled routine" in ours.describe()
    assert (ours.tally, metrics["train/rows_per_game"]) == (theirs.tally, sum(rows) / 20)
    torch.testing.assert_close(ours.state_dict()["network"], theirs.state_dict()["network"])


def test_the_compiled_loop_returns_early_with_a_large_network_so_that_ctrl_c_is_noticed():
    learner = learner_for("model.hidden=[700,700]")
    learner.step(500)
    assert 0 < learner.progress < 500


@pytest.mark.parametrize(("at_once", "batch_size"), [(500, 1), (500, 7), (1, 1)])
def test_how_a_run_is_cut_up_changes_nothing(at_once, batch_size):
    keys = f"learner.parallel_games={at_once}", f"learner.batch_size={batch_size}"
    learner = learner_for(*keys)
    for games in (1, 332, 400, 1, 466):
        advance(learner, games)
    whole = weights_after(1200, *keys)
    assert_same(learner.state_dict()["network"], whole)


def test_play_by_the_rules_learns_the_same_as_play_by_table(monkeypatch):
    overrides = [
        "learner.exploration=1",
        "learner.update_per_error=null",
        "learner.parallel_games=50",
        "learner.td_lambda=0",  # Otherwise rounding could break ties, and so cut other traces.
    ]
    by_table = weights_after(100, *overrides)
    monkeypatch.setattr(limits, "SMALL", 10)
    torch.testing.assert_close(weights_after(100, *overrides), by_table)


def test_an_error_within_the_tolerance_earns_no_update():
    def updates(tolerance):
        learner = learner_for("learner.update_floor=0", f"learner.error_tolerance={tolerance}")
        for weights in learner.value_agent.network.parameters():
            weights.data.zero_()  # Every value is now 0, so no error exceeds the discount, 0.9.
        return learner.step(50)["train/rows_per_game"]

    assert updates(0.91) == 0 < updates(0.8)


def test_every_board_of_a_game_is_taught_its_result_and_a_draw_is_zero():
    learner = learner_for("experiment=published_value_net", "learner.parallel_games=500")
    played = learner.play_round()
    assert set(played.outcomes.tolist()) == {-1, 0, 1}
    assert torch.equal(played.rows.targets[:, 0], played.outcomes[played.game_of_row])

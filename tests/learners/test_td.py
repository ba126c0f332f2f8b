import pytest
import torch

import smallwits
from benchmarks.measure import advance
from benchmarks.value_net import PlainLoop
from smallwits.learners.td.rollout import Noise, play_games
from smallwits.solvers import limits
from smallwits.training.job import learner_for
from tests.runs import assert_same


def weights_after(games, *overrides):
    learner = learner_for(*overrides)
    advance(learner, games)
    return learner.state_dict()["network"]


def test_the_default_learns_to_be_unbeatable():
    learner = learner_for()
    assert smallwits.audit(learner.agent()).mistakes > 500
    advance(learner, 100_000)
    result = smallwits.audit(learner.agent())
    assert result.unbeatable
    assert (result.mistakes, result.missed_wins) == (0, 0)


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


def test_a_temperature_draws_moves_from_the_softmax_of_their_values(game):
    worth = torch.linspace(-0.4, 0.4, 9)
    noise = Noise.sample(game, 20_000, 0, torch.Generator().manual_seed(0))
    games = play_games(game, lambda state: game.cells(state).float() @ worth, noise, 0.3)
    shares = game.cells(games.states[:, 0]).float().mean(0)
    torch.testing.assert_close(shares, (worth / 0.3).softmax(0), atol=0.01, rtol=0)


def test_a_random_opening_has_each_length_up_to_the_most(game):
    generator = torch.Generator().manual_seed(0)
    explores = Noise.sample(game, 100, 0, generator).with_random_openings(3, generator).explores
    assert explores.unique(dim=0).tolist() == [[at < n for at in range(9)] for n in range(4)]


def test_the_same_seed_gives_the_same_weights_and_the_next_seed_other_games():
    assert_same(weights_after(1000, "seed=3"), weights_after(1000, "seed=3"))
    rounds = []
    for seed in (3, 4):
        learner = learner_for(f"seed={seed}", "learner.exploration=1", "learner.parallel_games=500")
        for learner.progress in (0, 1, 500):
            rounds.append(tuple(learner.play_round().outcomes.tolist()))
    assert len(set(rounds)) == 6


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


def test_random_games_end_as_often_as_they_should(graph):
    generator = torch.Generator().manual_seed(0)
    games = play_games(
        graph, lambda nodes: nodes / len(graph), Noise.sample(graph, 50_000, 1.0, generator)
    )
    outcomes = graph.outcome(games.states[:, -1])
    assert (outcomes == 1).float().mean() == pytest.approx(737 / 1260, abs=0.01)
    assert (outcomes == 0).float().mean() == pytest.approx(8 / 63, abs=0.01)


def test_every_board_of_a_game_is_taught_its_result_and_a_draw_is_zero():
    learner = learner_for("experiment=published_value_net", "learner.parallel_games=500")
    played = learner.play_round()
    assert set(played.outcomes.tolist()) == {-1, 0, 1}
    assert torch.equal(played.rows.targets[:, 0], played.outcomes[played.game_of_row])


@pytest.mark.parametrize("positions", [10, 10_000], ids=["by rules", "by table"])
@pytest.mark.parametrize("learner", ["td", "monte_carlo"])
def test_no_tensor_is_made_off_the_learners_device(monkeypatch, learner, positions):
    monkeypatch.setattr(limits, "SMALL", positions)
    learner = learner_for("experiment=large_batch", f"learner={learner}")
    learner.step(2000)  # PyTorch's optimizer makes its own counters on the default device.
    before = learner.state_dict()["network"]["0.weight"].clone()
    with torch.device("meta"):  # A tensor made without an explicit device now causes an error.
        learner.step(2000)
    assert not torch.equal(learner.state_dict()["network"]["0.weight"], before)


def test_lambda_returns_equal_a_plain_recursion_with_extra_turns():
    learner = learner_for("game=dots_and_boxes", "learner.td_lambda=0.7", "learner.exploration=0.3")
    rules, value = learner.value_agent.positions.rules, learner.value_agent.value
    games = play_games(rules, value, Noise.sample(rules, 20, 0.3, torch.Generator().manual_seed(0)))

    def expected(state, *later):
        if rules.finished(state):
            return float(rules.outcome(state))
        options = value(rules.successors(state)[rules.legal_moves(state)])
        best = float(options.max() if rules.player(state) > 0 else options.min())
        share = 0.7 if float(value(later[0])) == best else 0
        return 0.9 * ((1 - share) * best + share * expected(*later))

    targets = learner.targets(games, rules.outcome(games.states[:, -1]))
    assert targets[:, 3].tolist() == pytest.approx(
        [expected(*it[3:, None]) for it in games.states], abs=1e-6
    )

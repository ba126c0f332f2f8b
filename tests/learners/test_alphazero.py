import pytest
import torch

import smallwits
from smallwits.learners.alphazero import cache
from smallwits.learners.alphazero.replay_buffer import ReplayBuffer
from smallwits.learners.alphazero.rollout import TargetSettings, play_games
from smallwits.training.job import learner_for
from smallwits.training.run import Run

TINY = [
    "model=policy_value_net",
    "model.width=16",
    "learner.simulations=4",
    "learner.replay_ratio=2",
    "player.simulations=0",
]


@pytest.mark.parametrize("more", ["", "optimizer=muon learner.mixed_precision=true"])
def test_a_resumed_run_equals_a_straight_one_even_from_inside_a_round(tmp_path, more):
    recipe = [*TINY, "learner.parallel_games=20", *more.split()]
    straight = smallwits.train(*recipe, "games=80", folder=tmp_path / "straight")
    smallwits.train(*recipe, "games=47", folder=tmp_path / "cut")
    resumed = smallwits.train(f"resume={tmp_path / 'cut'}", "games=80", folder=tmp_path / "cut")
    first, second = (Run(run.folder).load().learner for run in (straight, resumed))
    assert len(first["replay"]["states"]) > 0
    for part in ("network", "average", "replay", "tally", "updates"):
        torch.testing.assert_close(first[part], second[part], rtol=0, atol=0)


@pytest.mark.slow
def test_it_learns_tictactoe_from_the_rules_alone():
    quick = "learner.parallel_games=250", "learner.replay_ratio=30", "learner.simulations=8"
    learner = learner_for("model=policy_value_net", "player.simulations=0", *quick)
    before = smallwits.audit(learner.agent()).mistakes
    while learner.progress < 750:
        learner.step(1000)
    assert smallwits.audit(learner.agent()).mistakes < before / 4


@pytest.mark.parametrize(("room", "asked"), [(100, 60), (50, 110), (35, 120)])
def test_the_cache_answers_as_the_network_does_and_asks_again_only_when_full(
    monkeypatch, graph, room, asked
):
    monkeypatch.setattr(cache, "MAX_FLOATS", room * 10)
    batches = []

    def network(state):
        batches.append(len(state))
        return state.float(), graph.nodes(state).float()

    cached = cache.EvaluationCache(network, graph.states[:1], 9)
    for nodes in (torch.arange(40), torch.arange(20, 60), torch.arange(40) % 30):
        logits, values = cached(graph.states[nodes])
        assert torch.equal(logits, graph.states[nodes].float())
        assert torch.equal(values, nodes.float())
    assert sum(batches) == asked


def test_targets_of_solved_positions_are_exact(game, graph, solution):
    agent = learner_for(*TINY).agent().with_simulations(200)
    starts = graph.states[(graph.depths == 6) & ~graph.is_finished]
    played = play_games(
        agent, starts, TargetSettings(0.9, 0.25, 0.5, 5.0), torch.Generator().manual_seed(0)
    )
    rows, nodes = played.rows, graph.nodes(played.rows.states)
    assert torch.equal(rows.values, solution.move_values[nodes].amax(1))
    assert not rows.policies[~solution.optimal[nodes]].any()
    assert set(played.outcomes.tolist()) == {1, 0, -1}


def test_a_mirrored_row_keeps_its_best_moves(game, graph, solution):
    nodes, optimal = (~graph.is_finished).nonzero()[:50, 0], solution.optimal
    replay = ReplayBuffer(graph.states[nodes], optimal[nodes].float(), torch.zeros(len(nodes)))
    drawn = replay.sample(game, 2000, torch.Generator().manual_seed(0))
    assert len(drawn.states.unique(dim=0)) > len(nodes)
    assert torch.equal(drawn.policies.bool(), optimal[graph.nodes(drawn.states)])


def test_the_replay_stays_within_its_size():
    learner = learner_for(*TINY, "learner.parallel_games=30", "learner.replay_size=50")
    learner.step(30)
    assert len(learner.replay.states) == 50 < learner.positions


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_the_gpu_recipe_runs(device):
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("needs a GPU")
    small = "learner.parallel_games=4", "learner.simulations=2", "learner.batch_size=64"
    learner = learner_for("experiment=connect4_gpu", f"device={device}", *small)
    assert learner.step(4)["train/loss"] > 0
    assert learner.agent().move("112233") == 4


def test_mixed_precision_follows_the_exact_gradient_closely_and_keeps_exact_weights(game):
    states, gradients = game.successors(game.initial(1, "cpu"))[0], []
    for mixed in "false", "true":
        learner = learner_for("model=policy_value_net", f"learner.mixed_precision={mixed}")
        learner.loss(states, torch.eye(9).flip(0), torch.linspace(-1, 1, 9)).backward()
        gradients.append(learner.network.first.weight.grad)
    exact, rough = gradients
    assert rough.dtype == torch.float32
    assert 0 < (rough - exact).norm() < 0.1 * exact.norm()

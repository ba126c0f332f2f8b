import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import smallwits
from benchmarks.measure import advance
from smallwits.learners.td.replay import Replay
from smallwits.learners.td.rollout import Noise, play_games
from smallwits.solvers import limits
from smallwits.training.job import learner_for
from tests.runs import assert_same

SHORT = "learner.parallel_games=50", "learner.updates_per_round=5"


def weights_after(games, *overrides):
    learner = learner_for(*overrides)
    advance(learner, games)
    return learner.state_dict()["network"]


@pytest.mark.parametrize("keys", ["", pytest.param("learner=online_td", marks=pytest.mark.slow)])
def test_the_default_and_online_td_learn_to_make_no_mistake(keys):
    learner = learner_for(*keys.split())
    assert smallwits.audit(learner.agent()).mistakes > 500
    advance(learner, 100_000)
    result = smallwits.audit(learner.agent())
    assert result.unbeatable
    assert (result.mistakes, result.missed_wins) == (0, 0)


def test_the_same_seed_gives_the_same_weights_and_the_next_seed_other_games():
    assert_same(weights_after(100, *SHORT, "seed=3"), weights_after(100, *SHORT, "seed=3"))
    rounds = []
    for seed in (3, 4):
        learner = learner_for(f"seed={seed}", "learner.exploration=1")
        for learner.progress in (0, 1000, 2000):
            rounds.append(tuple(learner.play_round().outcomes.tolist()))
    assert len(set(rounds)) == 6


@pytest.mark.parametrize("batch_size", [16, 1024])
def test_both_paths_learn_the_same(batch_size):
    keys = *SHORT, f"learner.batch_size={batch_size}", "learner.exploration=1"
    torch.testing.assert_close(
        weights_after(150, *keys), weights_after(150, *keys, "compiled=false")
    )


def test_play_by_the_rules_learns_the_same_as_play_by_table(monkeypatch):
    # With a lambda, rounding could break ties, and so cut other traces.
    keys = *SHORT, "learner.exploration=1", "learner.td_lambda=0"
    by_table = weights_after(100, *keys)
    monkeypatch.setattr(limits, "SMALL", 10)
    torch.testing.assert_close(weights_after(100, *keys), by_table)


def test_random_play_fills_the_replay_with_each_unfinished_position_once_up_to_symmetry():
    learner = learner_for("learner.exploration=1", "learner.updates_per_round=1")
    advance(learner, 10_000)
    assert len(learner.replay.features) == 627 - 1  # No move leads to the empty board.


rows = st.lists(st.tuples(st.sampled_from([-1.0, -0.0, 0.0, 1.0]), st.sampled_from([0.0, 0.5])))


@given(st.lists(rows, min_size=1, max_size=4), st.integers(1, 8))
def test_the_replay_is_a_dictionary_that_forgets_its_oldest_entries(rounds, capacity):
    replay, plain, target = None, {}, 0
    for new in rounds:
        targets = torch.arange(target, target := target + len(new))
        replay = Replay.of(torch.tensor(new).view(-1, 2), targets).after(replay, capacity)
        for row, latest in zip(new, targets.tolist(), strict=True):
            plain.pop(row, None)
            plain[row] = latest
        plain = dict([*plain.items()][-capacity:])
    assert replay.targets.tolist() == [*plain.values()]
    assert [*map(tuple, replay.features.tolist())] == [*plain]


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


def test_random_games_end_as_often_as_they_should(graph):
    generator = torch.Generator().manual_seed(0)
    games = play_games(
        graph, lambda nodes: nodes / len(graph), Noise.sample(graph, 50_000, 1.0, generator)
    )
    outcomes = graph.outcome(games.states[:, -1])
    assert (outcomes == 1).float().mean() == pytest.approx(737 / 1260, abs=0.01)
    assert (outcomes == 0).float().mean() == pytest.approx(8 / 63, abs=0.01)


@pytest.mark.parametrize("positions", [10, 10_000], ids=["by rules", "by table"])
@pytest.mark.parametrize("learner", ["td", "monte_carlo"])
def test_no_tensor_is_made_off_the_learners_device(monkeypatch, learner, positions):
    monkeypatch.setattr(limits, "SMALL", positions)
    batches = "learner.parallel_games=2000", "learner.batch_size=256"
    learner = learner_for(f"learner={learner}", *batches, "compiled=false")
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

    for_x = learner.targets(games)[:, 3, 0] * rules.player(games.states[:, 3])
    assert for_x.tolist() == pytest.approx(
        [expected(*it[3:, None]) for it in games.states], abs=1e-6
    )

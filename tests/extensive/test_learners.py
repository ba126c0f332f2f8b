import pytest
import torch

import smallwits
from smallwits.learners.model_free.decisions import round_of_decisions
from smallwits.learners.td.chance_rollout import play_games_of_chance
from smallwits.plain.game import BatchedGame
from smallwits.solvers.extensive.solution import solution_of
from smallwits.solvers.extensive.walk import survey_of
from smallwits.training.job import learner_for
from tests.extensive.games import Guess
from tests.runs import stored

MODEL_FREE = "ppo", "reinforce", "dqn", "q_learning", "sarsa"
SHORT = "games=8000", "learner.parallel_games=200", "audit_every=2000"


def rate_of_right_guesses(learner, folder):
    decay = ["learner.decay_games=1000", "learner.final_exploration=0.1"]
    keys = decay if learner not in ("ppo", "reinforce") else ["learner.entropy_weight=0"]
    run = smallwits.train(
        f"learner={learner}", *SHORT, *keys, game=Guess(), folder=folder, quiet=True
    )
    return run.result["selfplay/x_win_rate"]


@pytest.mark.parametrize("learner", MODEL_FREE)
def test_no_learner_sees_the_hidden_card_in_its_rollout(tmp_path, learner):
    assert rate_of_right_guesses(learner, tmp_path) == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize("learner", ["ppo", "q_learning"])
def test_a_leak_planted_in_what_the_rollout_shows_would_fail_that_test(
    tmp_path, monkeypatch, learner
):
    monkeypatch.setattr(BatchedGame, "observe", lambda _, state: state[:, :2])
    monkeypatch.setattr(BatchedGame, "cells", lambda _, state: 2 * state.float() - 1)
    assert rate_of_right_guesses(learner, tmp_path) > 0.75


def test_with_hidden_cards_a_move_is_valued_by_the_same_players_next_decision():
    games, movers = torch.tensor([0, 0, 0, 1, 1]), torch.tensor([1, -1, 1, 1, -1])
    order = torch.arange(5)
    rows = round_of_decisions(games, order, order, movers, torch.tensor([2.0, -1.0]), True).rows
    assert rows.states.tolist() == [0, 2, 1, 3, 4]
    assert rows.signs.tolist() == [1, 0, 0, 0, 0]
    assert rows.rewards.tolist() == [0, 2, -2, -1, 1]


def test_a_policy_network_is_audited_as_it_plays_and_not_by_its_likeliest_move(tmp_path):
    run = smallwits.train("game=kuhn", "learner=ppo", "games=500", folder=tmp_path, quiet=True)
    agent = smallwits.load_agent(run)
    assert 0 < smallwits.analyze(agent).moves[0].probability < 1
    assert smallwits.audit(agent, best_move=True).nash_conv != run.result["audit/nash_conv"]


@pytest.mark.parametrize(
    ("game", "variant", "after_1000"),
    [
        ("kuhn", "cfr", 9.4e-4),
        ("kuhn", "plus", 8.7e-5),
        ("kuhn", "discounted", 1.5e-4),
        ("leduc", "cfr", 0.012),
    ],
)
def test_cfr_reaches_the_exploitability_that_is_known(tmp_path, game, variant, after_1000):
    run = smallwits.train(f"game={game}", f"learner.variant={variant}", folder=tmp_path, quiet=True)
    assert run.result["audit/nash_conv"] / 2 == pytest.approx(after_1000, rel=0.03)


@pytest.mark.parametrize(
    ("keys", "unit", "half"),
    [
        ("game=leduc", "epochs", 37),
        ("game=kuhn learner=ppo scheduler=constant", "games", 730),
        ("game=kuhn learner=sarsa", "games", 730),
        (
            "game=kuhn learner=mirror_descent learner.parallel_games=500 scheduler=constant",
            "games",
            730,
        ),
        ("game=pegging game.cards=2", "epochs", 7),
        pytest.param(
            "game=leduc learner=dqn scheduler=constant", "games", 730, marks=pytest.mark.slow
        ),
        pytest.param(
            "game=pig game.target=8 scheduler=constant", "games", 730, marks=pytest.mark.slow
        ),
    ],
)
def test_a_resumed_run_ends_as_one_that_never_stopped(tmp_path, keys, unit, half):
    whole = smallwits.train(*keys.split(), f"{unit}={2 * half}", folder=tmp_path / "a", quiet=True)
    first = smallwits.train(*keys.split(), f"{unit}={half}", folder=tmp_path / "b", quiet=True)
    smallwits.train(f"resume={first.folder}", f"{unit}={2 * half}", quiet=True)
    one, other = (stored(run.folder)["learner"] for run in (whole, first))
    assert repr(one) == repr(other)
    agents = [smallwits.load_agent(run) for run in (whole, first)]
    states = survey_of(agents[0].game).decisions
    assert torch.equal(*(agent.policy(states) for agent in agents))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("keys", "most"),
    [
        *((f"game=kuhn learner={name} games=40000", 0.8) for name in MODEL_FREE),
        *(
            (f"game=pig game.target=15 learner={name} games=8000", 0.3)
            for name in ("td", *MODEL_FREE)
        ),
    ],
)
def test_each_learner_gets_well_below_uniform_play(tmp_path, keys, most):
    run = smallwits.train(*keys.split(), folder=tmp_path, quiet=True)
    uniform = smallwits.audit(smallwits.load_agent("random", smallwits.load_agent(run).game))
    assert run.result["audit/nash_conv"] < most * uniform.nash_conv


@pytest.mark.slow
def test_td_learns_when_to_hold_in_pig(tmp_path):
    game = smallwits.make_game("pig", target=50)
    never_holds = smallwits.audit(smallwits.as_agent(lambda _: 0, game))
    run = smallwits.train(game=game, folder=tmp_path, quiet=True)
    assert run.result["audit/nash_conv"] < never_holds.nash_conv / 3


def test_with_full_traces_and_true_values_tds_targets_are_free_of_luck():
    learner = learner_for(
        "game=pig", "game.target=12", "learner.td_lambda=1", "learner.exploration=0"
    )
    solved = solution_of(learner.game)

    def true_value(state):
        return torch.from_numpy(solved.equilibrium.values)[solved.graph.index.nodes(state)].float()

    noise = learner.sample_noise(50, torch.Generator().manual_seed(0))
    games = play_games_of_chance(learner.game, true_value, noise)
    going, for_x = games.moves_left > 0, learner.targets(games)[..., 0] * learner.sides(games)
    torch.testing.assert_close(for_x[going], true_value(games.states[going]))

"""A round that is cut short changes the agent at once, but has no effect on the later weights."""

from copy import deepcopy

import pytest
import torch

import smallwits
from benchmarks.measure import advance
from smallwits.training.job import learner_for
from tests.runs import assert_same, stored

ALPHAZERO = "model=policy_value_net model.width=8 learner.simulations=2 player.simulations=0"
IN_ROUNDS = [
    *(f"learner={name}" for name in ("q_learning", "sarsa", "dqn", "ppo", "reinforce")),
    ALPHAZERO,
    "learner=td learner.updates_per_round=7",
    "learner=monte_carlo learner.batch_size=64",
    "learner=refutation model=ntuple model.tuples=4 learner.batch_size=64 learner.walk_every=25",
]


class WithDropout(torch.nn.Sequential):
    def __init__(self, inputs, outputs, hidden, activation, init):
        super().__init__(torch.nn.Dropout(), torch.nn.Linear(inputs, outputs))


def learner_of(keys, *more):
    return learner_for(*keys.split(), *more)


@pytest.mark.parametrize("keys", [*IN_ROUNDS, "learner=online_td", "model=matchbox learner.tie=1"])
def test_three_games_change_the_agent(graph, keys):
    learner, states = learner_of(keys), graph.states[~graph.is_finished]
    before = learner.agent().scores(states)
    advance(learner, 3)
    assert not torch.equal(learner.agent().scores(states), before)


def test_q_learning_learns_from_the_games_of_its_budget_and_no_others():
    learner, peer = learner_for("learner=q_learning"), learner_for("learner=q_learning")
    played, generator = [], torch.Generator()
    play = learner.environment.play
    learner.environment.play = lambda *arguments: played.append(play(*arguments)) or played[0]
    untrained = smallwits.audit(peer.agent()).mistakes
    learner.step(2000)
    decisions = played[0].rows
    end = (decisions.signs == 0).nonzero()[1999, 0] + 1  # The 2,000th game's last move.
    peer.learn(type(decisions)(*(part[:end] for part in decisions)), generator)
    assert torch.equal(learner.table.values, peer.table.values)
    assert smallwits.audit(learner.agent()).mistakes < untrained / 2


def test_alphazero_learns_from_the_games_of_its_budget_and_no_others(game):
    learner = learner_of(ALPHAZERO, "learner.opening_moves=0", "learner.parallel_games=20")
    learner.step(1)
    states = learner.replay.states.flip(0)  # A game's rows are kept last move first.
    assert states[0].equal(game.initial(1, "cpu")[0])
    assert (game.cells(states).diff(dim=0).count_nonzero(1) == 1).all()
    assert game.finished(game.successors(states[-1:]).flatten(0, 1)).any()


@pytest.mark.parametrize("keys", IN_ROUNDS)
def test_cuts_and_resumes_inside_rounds_change_nothing(keys):
    straight = learner_of(keys, "learner.parallel_games=20")
    advance(straight, 53)
    cut = learner_of(keys, "learner.parallel_games=20")
    for games in (3, 4, 13, 7):
        advance(cut, games)
    state = deepcopy(cut.state_dict())
    assert "before_provisional" in state
    resumed = learner_of(keys, "learner.parallel_games=20")
    resumed.load_state_dict(state)
    assert_same(resumed.state_dict(), cut.state_dict())
    advance(resumed, 26)
    assert_same(resumed.state_dict(), straight.state_dict())


def test_audits_inside_a_round_do_not_shift_the_random_numbers_of_dropout(tmp_path):
    keys = "game=hexapawn", "learner=dqn", "model=mlp", f"model._target_={__name__}.WithDropout"
    rare, often = (
        smallwits.train(*keys, "games=500", f"audit_every={every}", folder=tmp_path / str(every))
        for every in (500, 200)
    )
    assert_same(stored(often.folder)["learner"], stored(rare.folder)["learner"])


def test_a_table_that_grows_in_play_is_not_changed_by_a_cut():
    straight, cut = (
        learner_for("learner=q_learning", "game=connect4", "learner.parallel_games=10")
        for _ in range(2)
    )
    advance(straight, 25)
    for games in (3, 4, 8, 10):
        advance(cut, games)
    assert_same(cut.state_dict(), straight.state_dict())


def test_a_shipped_network_leaves_out_the_state_from_before_provisional_learning():
    learner = learner_of(ALPHAZERO, "learner.parallel_games=20")
    learner.step(3)
    assert learner.state_dict().keys() - learner.state_for_play().keys() == {"before_provisional"}

import pytest
import torch

import smallwits
from smallwits.training.job import learner_for
from tests.extensive.games import Guess

LATEST = (
    "learner.fit=squared learner.updates_per_round=1 learner.average_updates=0"
    " learner.exploration=0 learner.entropy_weight=0.2 learner.final_entropy_weight=0.02"
)
KEYS = "learner=mirror_descent", "model.hidden=[32]"


def test_the_step_follows_the_true_advantages_whatever_the_exploration(monkeypatch):
    """X's first move in Kuhn, where its later ones are explored too, against a plain recursion."""
    learner = learner_for(
        *KEYS, "game=kuhn", "learner.parallel_games=100000", "learner.exploration=0.9"
    )
    game, agent, found = learner.game, learner.agent(), []
    agent.network = learner.network
    learner.network[-1].bias.data[:2] = torch.tensor([1.0, -1.0])

    def value(state):
        if game.finished(state):
            return game.outcome(state).item()
        moves, chances = (torch.arange(2)[None], None) if game.player(state) else game.chance(state)
        chances = agent.policy(state) if chances is None else chances
        after = (value(game.step(state, move[None])) for move in moves[0])
        return sum(p * it for p, it in zip(chances[0].tolist(), after, strict=True))

    def worth(card, move):
        states = [game.initial(1, "cpu")] * 2
        for step in ([card] * 2, [it for it in range(3) if it != card], [move] * 2):
            states = [
                game.step(*it) for it in zip(states, torch.tensor(step)[:, None], strict=True)
            ]
        return sum(map(value, states)) / 2

    played = learner.play_round()
    expected = [worth(card, 1) - worth(card, 0) for card in played.pool.keys[:3, 1].tolist()]
    monkeypatch.setattr(
        learner, "stepped", lambda policy, _, gains, __: found.append(gains) or policy
    )
    learner.learn_round(played, 100_000)
    assert (found[0][:3, 1] - found[0][:3, 0]).tolist() == pytest.approx(expected, abs=0.05)


def test_the_average_weighs_each_policy_by_its_round_and_its_own_reach():
    learner, sums = learner_for(*KEYS, "game=kuhn", "learner.parallel_games=1000"), 0
    first, second = (learner.game.parse(it) for it in ("0,-1,-1", "0,0,1"))
    (agent := learner.agent()).network = learner.network
    for number in (1, 2, 3):
        sums += number * agent.policy(first)[0, 0] * agent.policy(second)[0]
        learner.step(1000)
    memory = learner.average.memory
    row = (memory["keys"] == torch.tensor([1, 0, 0, 1])).all(1)
    torch.testing.assert_close(memory["sums"][row][0], sums)


def test_it_does_not_see_the_hidden_card(tmp_path):
    keys = "games=4000", "learner.parallel_games=200", "learner.exploration=0"
    run = smallwits.train(*KEYS, *keys, game=Guess(), folder=tmp_path, quiet=True)
    assert run.result["selfplay/x_win_rate"] == pytest.approx(0.5, abs=0.05)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("keys", "most"),
    [
        ("game=kuhn games=300000 learner.parallel_games=3000", 0.03),
        (f"game=kuhn games=400000 learner.parallel_games=1000 {LATEST}", 0.4),
    ],
)
def test_it_nears_the_equilibrium(keys, most):
    learner = learner_for(*KEYS, *keys.split())
    while learner.progress < learner.scheduler.run_budget:
        learner.step(10**6)
    assert smallwits.audit(learner.agent()).nash_conv < most


def test_a_state_that_arises_at_several_plies_is_pooled_once():
    keys = learner_for("experiment=phantom_network").play_round().pool.keys
    assert len(keys.unique(dim=0)) == len(keys)


@pytest.mark.parametrize("learner", ["mirror_descent", "ppo"])
def test_init_from_starts_as_the_agent_that_was_audited(tmp_path, learner):
    keys = *KEYS[1:], "game=kuhn", "encoding=signed", "games=200", "learner.parallel_games=100"
    first = smallwits.train(KEYS[0], *keys, folder=tmp_path / "a", quiet=True)
    keys = f"learner={learner}", *keys, f"init_from={first.folder}"
    curve = smallwits.train(*keys, folder=tmp_path / "b", quiet=True).history["audit/nash_conv"]
    assert curve.values[0] == pytest.approx(first.result["audit/nash_conv"])

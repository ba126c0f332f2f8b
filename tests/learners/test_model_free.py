"""Each learner's update is compared with an independent implementation.

Several tests use dots and boxes, where a player may move twice, so that a wrong sign is caught.
"""

from collections import defaultdict
from copy import deepcopy
from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from gymnasium import spaces
from open_spiel.python.algorithms.tabular_qlearner import QLearner
from stable_baselines3.common.buffers import RolloutBuffer
from torch.distributions import Categorical

import smallwits
from smallwits.core.solver import values_of
from smallwits.solvers import limits
from smallwits.solvers.tables import table_of
from smallwits.training.job import learner_for
from tests.runs import assert_same, stored

LEARNERS = ["q_learning", "sarsa", "dqn", "ppo", "reinforce"]
BOXES = "game=dots_and_boxes", "game.rows=1", "game.columns=3"
PLAIN = "learner.opening_moves=0", "learner.discount=0.9"
SGD = "optimizer=sgd", "optimizer.lr=0.1", "model.hidden=[8]", "learner.parallel_games=20"


def generator():
    return torch.Generator().manual_seed(0)


def a_round(learner):
    with torch.no_grad():
        games = learner.parallel_games
        return learner.environment.play(learner.behaviour, games, 0, 0, generator()).rows


def transitions(learner, decisions):
    """Rebuild self-play's transitions by the game's rules, from its states and moves alone."""
    game, states = learner.game, learner.simulator.rules.states[decisions.states]
    found = []
    for state, move in zip(states[:, None], decisions.moves[:, None], strict=True):
        after, mover = game.step(state, move), int(game.player(state))
        found.append(
            SimpleNamespace(
                state=state,
                move=int(move),
                after=None if game.finished(after) else after,
                reward=mover * float(game.outcome(after)),
                turn=1 if game.player(after) == mover else -1,
            )
        )
    assert all(now.after is None or now.after.equal(then.state) for now, then in pairwise(found))
    assert {it.turn for it in found if it.after is not None} == {1, -1}
    return found


def legal_outputs(learner, network, state):
    """The legal moves, their outputs, and the last output."""
    raw, legal = network(learner.encoding(state)), learner.game.legal_moves(state)[0]
    outputs = learner.encoding.from_shown(raw[:, : len(legal)], state)[0]
    return legal.nonzero()[:, 0].tolist(), outputs[legal], raw[0, -1]


def descend(network, loss, max_norm=torch.inf):
    gradients = torch.autograd.grad(loss, list(network.parameters()))
    scale = min(1, max_norm / torch.cat([it.flatten() for it in gradients]).norm())
    for weights, gradient in zip(network.parameters(), gradients, strict=True):
        weights.data -= 0.1 * scale * gradient


def test_q_learning_equals_openspiels_on_the_same_transitions(game):
    keys = "learner.opponent=random", "learner.symmetry=false", "learner.parallel_games=300"
    learner = learner_for("learner=q_learning", *keys, *PLAIN)
    peer, seen = QLearner(0, 9, step_size=learner.step_size, discount_factor=0.9), []

    def tell(state, reward, is_last):
        legal = game.legal_moves(state[None])[0].nonzero()[:, 0].tolist()
        observations = {"info_state": [state.tolist()], "legal_actions": [legal]}
        peer.step(
            SimpleNamespace(observations=observations, rewards=[reward], last=lambda: is_last)
        )

    for _ in range(3):
        decisions = a_round(learner)
        learner.learn(decisions, generator())
        seen += (states := learner.simulator.rules.states[decisions.states])
        for state, move, reward, sign in zip(
            states, *map(torch.Tensor.tolist, decisions[1:]), strict=True
        ):
            tell(state, 0, is_last=False)
            peer._prev_action = move
            if not sign:
                tell(state, reward, is_last=True)
    states = torch.stack(seen)
    theirs = torch.tensor([[peer._q_values[str(s)][m] for m in range(9)] for s in states.tolist()])
    assert theirs.count_nonzero() > 1000
    torch.testing.assert_close(learner.agent().scores(states).where(states == 0, 0), theirs)


@pytest.mark.parametrize("name", ["q_learning", "sarsa"])
def test_a_tables_update_equals_the_textbooks_with_extra_turns(name):
    keys = "learner.symmetry=false", "learner.parallel_games=150"
    learner, q = learner_for(f"learner={name}", *BOXES, *keys, *PLAIN), defaultdict(float)
    steps = transitions(learner, decisions := a_round(learner))
    learner.learn(decisions, generator())
    for now, then in pairwise([*steps, None]):
        target = now.reward
        if now.after is not None:
            legal = learner.game.legal_moves(now.after)[0].nonzero()[:, 0].tolist()
            moves = legal if name == "q_learning" else [then.move]
            target = 0.9 * now.turn * max(q[str(now.after), move] for move in moves)
        q[str(now.state), now.move] += learner.step_size * (target - q[str(now.state), now.move])
    ours = learner.agent().scores(torch.cat([it.state for it in steps]))
    expected = [q[str(it.state), it.move] for it in steps]
    assert ours.gather(1, decisions.moves[:, None])[:, 0].tolist() == pytest.approx(
        expected, abs=1e-6
    )


@pytest.mark.parametrize("positions", [10, 10_000], ids=["by rules", "by table"])
def test_q_learning_finds_the_solvers_value_of_every_move(monkeypatch, positions):
    game = smallwits.make_game("dots_and_boxes", rows=1, columns=2)
    states = table_of(game).levels.index.states
    exact = values_of(table_of(game).move_scores(states))
    monkeypatch.setattr(limits, "SMALL", positions)
    keys = (
        "game.columns=2",
        "learner.discount=1",
        "learner.step_size=1",
        "learner.final_exploration=1",
    )
    learner = learner_for("learner=q_learning", *BOXES[:2], *keys)
    for _ in range(3):
        learner.step(2000)
    assert torch.equal(learner.agent().scores(states), exact)


def test_dqn_equals_the_textbooks_update():
    keys = "learner.batch_size=32", "learner.replay_ratio=0.5"
    learner = learner_for("learner=dqn", *BOXES, *SGD, *PLAIN, *keys)
    network, target = deepcopy(learner.network), deepcopy(learner.network)
    steps = transitions(learner, decisions := a_round(learner))
    learner.learn(decisions, generator())
    for rows in torch.randint(len(steps), (4, 32), generator=generator()):  # Half of 200 decisions.
        errors = []
        for it in (steps[row] for row in rows):
            moves, values, _ = legal_outputs(learner, network, it.state)
            best = (
                0 if it.after is None else legal_outputs(learner, target, it.after)[1].max().item()
            )
            errors.append(values[moves.index(it.move)] - it.reward - 0.9 * it.turn * best)
        descend(network, torch.stack(errors).square().mean())
    torch.testing.assert_close(learner.network.state_dict(), network.state_dict())


def evaluate_actions(learner, network, steps):
    """Each move's log probability, the entropy and the value, by `Categorical`."""
    rows = []
    for it in steps:
        moves, logits, value = legal_outputs(learner, network, it.state)
        policy = Categorical(logits=logits)
        rows.append(
            torch.stack(
                [policy.log_prob(torch.tensor(moves.index(it.move))), policy.entropy(), value]
            )
        )
    return torch.stack(rows).T


def advantages_of(steps, values, gae_lambda):
    found, later, next_value = [], 0, 0
    for it, value in zip(steps[::-1], values.tolist()[::-1], strict=True):
        onward = 0 if it.after is None else 0.9 * it.turn
        later = it.reward + onward * next_value - value + onward * gae_lambda * later
        found, next_value = [later, *found], value
    return torch.tensor(found)


def test_ppo_equals_the_textbooks_update():
    keys = (
        "learner.passes=3",
        "learner.clip=0.002",
        "learner.batch_size=1000",
        "learner.gae_lambda=0.8",
    )
    learner = learner_for("learner=ppo", *BOXES, *SGD, *PLAIN, *keys, "learner.entropy_weight=0.05")
    network, steps = deepcopy(learner.network), transitions(learner, decisions := a_round(learner))
    learner.learn(decisions, generator())
    old_log_probs, _, old_values = evaluate_actions(learner, network, steps).detach()
    advantages = advantages_of(steps, old_values, 0.8)
    for _ in range(3):
        log_probs, entropy, values = evaluate_actions(learner, network, steps)
        ratio = (log_probs - old_log_probs).exp()
        gain = advantages * torch.where(
            advantages > 0, ratio.clamp(max=1.002), ratio.clamp(min=0.998)
        )
        critic = (values - old_values - advantages).square()
        descend(network, (0.5 * critic - gain - 0.05 * entropy).mean(), max_norm=0.5)
    assert ((ratio - 1).abs() > 0.002).any()
    torch.testing.assert_close(learner.network.state_dict(), network.state_dict())


def test_reinforce_equals_the_textbooks_update():
    learner = learner_for("learner=reinforce", *BOXES, *SGD, *PLAIN, "learner.entropy_weight=0.05")
    network, steps = deepcopy(learner.network), transitions(learner, decisions := a_round(learner))
    learner.learn(decisions, generator())
    log_probs, entropy, values = evaluate_actions(learner, network, steps)
    returns = advantages_of(steps, torch.zeros(len(steps)), 1)
    objective = log_probs * (returns - values.detach())
    loss = 0.5 * (values - returns).square() - objective - 0.05 * entropy
    descend(network, loss.mean(), max_norm=0.5)
    torch.testing.assert_close(learner.network.state_dict(), network.state_dict())


def test_against_an_opponent_the_returns_are_those_of_stable_baselines():
    decisions = a_round(learner_for("learner=ppo", "learner.opponent=random", *SGD))
    values = torch.rand(len(decisions.moves), generator=generator())
    buffer = RolloutBuffer(len(values), *[spaces.Discrete(1)] * 2, "cpu", gae_lambda=0.8, gamma=0.9)
    buffer.rewards[:, 0], buffer.values[:, 0] = decisions.rewards, values
    buffer.episode_starts[1:, 0] = decisions.signs[:-1] == 0
    buffer.compute_returns_and_advantage(torch.zeros(1), np.ones(1))
    torch.testing.assert_close(
        decisions.returns(values, 0.9, 0.8), torch.tensor(buffer.returns[:, 0])
    )


@pytest.mark.parametrize("opponent", ["self", "minimax"])
def test_the_compiled_rollout_equals_the_plain_one(monkeypatch, opponent):
    learner = learner_for("learner=sarsa", "game=dots_and_boxes", f"learner.opponent={opponent}")
    learner.step(2000)
    environment, used = learner.environment, []
    compiled = environment.play(learner.behaviour, 500, 3, 0, generator())

    def in_torch(graph, policy, setups):
        used.append(graph)
        return environment.play_in_torch(policy, setups)

    monkeypatch.setattr(environment, "play_in_numba", in_torch)
    plain = environment.play(learner.behaviour, 500, 3, 0, generator())
    assert_same(vars(plain), vars(compiled))
    assert used


def test_a_fixed_opponent_keeps_its_seat_and_its_own_moves():
    learner = learner_for("learner=q_learning", "learner.opponent=perfect", "learner.seat=o")
    decisions = a_round(learner)
    assert learner.simulator.rules.player(decisions.states).unique().tolist() == [-1]
    assert decisions.rewards.unique().tolist() == [-1, 0]


def test_with_one_game_a_round_it_still_takes_both_seats():
    learner = learner_for(
        "learner=sarsa",
        "game=hexapawn",
        "learner.opponent=random",
        "learner.parallel_games=1",
        "learner.opening_moves=0",
    )
    for _ in range(20):
        learner.step(1)
    table = learner.table
    taught = table.values[: len(table.index)].nan_to_num(neginf=0).any(1)
    assert learner.game.player(table.index.states[taught]).unique().tolist() == [-1, 1]


@pytest.mark.parametrize("name", LEARNERS)
@pytest.mark.slow
def test_a_resume_inside_a_round_changes_nothing(tmp_path, name):
    keys = f"learner={name}", "game=hexapawn", "learner.parallel_games=20"
    straight = smallwits.train(*keys, "games=130", folder=tmp_path / "straight")
    halves = smallwits.train(*keys, "games=70", "audit_every=33", folder=tmp_path / "halves")
    smallwits.train(f"resume={halves.folder}", "games=130")
    assert_same(stored(halves.folder)["learner"], stored(straight.folder)["learner"])


@pytest.mark.parametrize(
    "keys",
    [
        *([f"learner={name}"] for name in LEARNERS),
        ["learner=ppo", "model=conv"],
        ["learner.td_lambda=0.8"],
    ],
    ids=str,
)
@pytest.mark.slow
def test_each_learns_hexapawn(tmp_path, keys):
    run = smallwits.train(
        "game=hexapawn", *keys, "games=10000", "audit_every=10000", folder=tmp_path
    )
    assert run.result["audit/optimal"] == 1


@pytest.mark.slow
def test_a_learner_alone_picks_its_model_in_a_sweep_too(cli, refusal, tmp_path):
    keys = "game=connect4", "game.columns=3", "game.rows=3", "games=1"
    assert "model=table learner=sarsa" in (
        out := cli("train", "-m", "learner=sarsa,dqn", *keys).out
    )
    assert "model=mlp learner=dqn" in out
    assert "\nlearner=dqn " in cli("report", "runs=outputs", "baseline=learner=sarsa").out
    assert "learner=dqn encoding=planes" in cli("train", "learner=dqn", "model=conv", *keys).out
    assert "did you mean optimizer.lr?" in refusal("train", "learner=dqn", "learner.lr=1")
    assert "choose encoding=planes" in refusal("train", "model=conv", "encoding=onehot")


@pytest.mark.parametrize("positions", [10, 10_000], ids=["by rules", "by table"])
@pytest.mark.parametrize("name", LEARNERS[2:])
def test_no_tensor_is_made_off_the_learners_device(monkeypatch, name, positions):
    monkeypatch.setattr(limits, "SMALL", positions)
    learner = learner_for(f"learner={name}", "learner.parallel_games=20")
    learner.step(20)  # PyTorch's optimizer makes its own counters on the default device.
    before = deepcopy(learner.network.state_dict())["0.weight"]
    with torch.device("meta"):
        learner.step(20)
    assert not torch.equal(learner.network.state_dict()["0.weight"], before)


def test_self_play_never_asks_the_solver(monkeypatch):
    monkeypatch.setattr("smallwits.solvers.tables.table_if_any", None)
    for name in LEARNERS:
        assert "train/loss" in learner_for(f"learner={name}", "learner.parallel_games=20").step(20)


def test_an_opponent_is_the_games_own_agent_of_that_name():
    learner = learner_for("learner=dqn", "game=connect4", "learner.opponent=perfect")
    policy = learner.environment.opponent(learner.game.parse("112233"))
    assert policy.tolist() == [[0, 0, 0, 1, 0, 0, 0]]

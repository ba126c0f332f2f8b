"""Times Q-learning, DQN and PPO in tic-tac-toe against OpenSpiel's and sb3-contrib's.

Each peer gets the same network, batch size and number of updates per move.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import gymnasium
import numpy as np
import pyspiel
import torch
from open_spiel.python import rl_environment
from open_spiel.python.pytorch.dqn import DQN
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import DummyVecEnv

from benchmarks.matchbox import QLearners
from benchmarks.measure import Comparison, advance, rate, seconds
from smallwits.training.job import learner_for

HIDDEN, ENVIRONMENTS = [128, 128], 64
PLANES = "encoding=planes", "encoding.symmetry=false"
"""Overrides for an encoding with 27 inputs, the size of OpenSpiel's observation."""


class VersusRandom(gymnasium.Env):
    """Tic-tac-toe against a random player.

    It uses OpenSpiel's C++ rules, so that the environment takes little of the peer's time.
    """

    observation_space, action_space = (
        gymnasium.spaces.Box(0, 1, (27,)),
        gymnasium.spaces.Discrete(9),
    )
    rules = pyspiel.load_game("tic_tac_toe")

    def reset(self, seed: int | None = None, options: Any = None) -> tuple[Any, dict]:
        self.state = self.rules.new_initial_state()
        return np.array(self.state.observation_tensor(0), np.float32), {}

    def step(self, action: int) -> tuple[Any, float, bool, bool, dict]:
        state = self.state
        state.apply_action(action)
        if replies := state.legal_actions():
            state.apply_action(replies[np.random.randint(len(replies))])
        seen = np.array(state.observation_tensor(0), np.float32)
        return seen, state.returns()[0], state.is_terminal(), False, {}

    def action_masks(self) -> Any:
        return np.array(self.state.legal_actions_mask(0), bool)


def moves_a_second(play: Callable[[], float]) -> float:
    """The median of three timings, after a warm-up. `play` returns how many moves it made."""
    rates, made = [], []
    for _ in range(4):
        spent = seconds(lambda: made.append(play()))
        rates.append(made[-1] / spent)
    return sorted(rates[1:])[1]


def our_rounds(learner: Any) -> float:
    games = learner.parallel_games
    return sum(learner.step(games)["train/rows_per_game"] * games for _ in range(20))


def openspiel_dqn(ours: Any) -> Callable[[], float]:
    environment = rl_environment.Environment("tic_tac_toe")
    settings = {"batch_size": ours.batch_size, "min_buffer_size_to_learn": ours.batch_size}
    settings["learn_every"] = round(ours.batch_size / ours.replay_ratio)
    seats = [DQN(seat, 27, 9, HIDDEN, optimizer_str="adam", **settings) for seat in (0, 1)]

    def play() -> float:
        moves = 0
        while moves < 4000:
            step = environment.reset()
            while not step.last():
                step = environment.step(
                    [seats[step.observations["current_player"]].step(step).action]
                )
                moves += 1
            for seat in seats:
                seat.step(step)
        return moves

    return play


class SharedTrunk(torch.nn.Sequential):
    """Makes the peer's policy and value heads share one trunk, as ours do."""

    features_dim = HIDDEN[1]

    def __init__(self, space: Any) -> None:
        nn = torch.nn
        super().__init__(nn.Linear(27, HIDDEN[0]), nn.ReLU(), nn.Linear(*HIDDEN), nn.ReLU())


def maskable_ppo(ours: Any, environments: int) -> Callable[[], float]:
    network = {"features_extractor_class": SharedTrunk, "net_arch": []}
    settings = {"batch_size": ours.batch_size, "n_epochs": ours.passes, "policy_kwargs": network}
    tables = DummyVecEnv([VersusRandom] * environments)
    model = MaskablePPO("MlpPolicy", tables, n_steps=2048 // environments, device="cpu", **settings)
    return lambda: model.learn(4096).num_timesteps


def comparisons() -> Iterator[Comparison]:
    ours = rate(
        partial(advance, learner_for("learner=q_learning", "learner.symmetry=false")), 400_000
    )
    yield Comparison("Q-learning", ours, "OpenSpiel's", rate(QLearners(0).train, 2000), "games/s")

    dqn = learner_for("learner=dqn", *PLANES)
    ours, theirs = map(moves_a_second, (partial(our_rounds, dqn), openspiel_dqn(dqn)))
    yield Comparison("DQN", ours, "OpenSpiel's", theirs, "moves/s")

    against = "learner.opponent=random", "learner.seat=x", "learner.opening_moves=0"
    ours = moves_a_second(partial(our_rounds, ppo := learner_for("learner=ppo", *PLANES, *against)))
    for count in (1, ENVIRONMENTS):
        theirs = moves_a_second(maskable_ppo(ppo, count))
        yield Comparison(
            "PPO against a random player", ours, f"MaskablePPO, {count} at once", theirs, "moves/s"
        )

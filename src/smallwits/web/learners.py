"""What the pages call each learner, and how they describe it."""

from typing import NamedTuple

from smallwits.config.run_config import RunConfig


class Description(NamedTuple):
    title: str
    about: str = ""


LEARNERS = {
    "beads": Description(
        "Matchboxes", "A box of beads per board. After a game, each move made gains or loses beads."
    ),
    "td": Description(
        "Value network", "It plays itself, and each board learns the value of its best move."
    ),
    "online_td": Description(
        "Online value network", "It plays itself, and each board learns from the next one."
    ),
    "monte_carlo": Description(
        "Monte Carlo", "A value network in which each board learns how its game ended."
    ),
    "q_learning": Description(
        "Q-learning", "A table. Each move's value goes towards that of the best move after it."
    ),
    "sarsa": Description(
        "SARSA", "A table. Each move's value goes towards that of the move made after it."
    ),
    "dqn": Description(
        "DQN", "Q-learning with a network, which learns from a store of its past moves."
    ),
    "ppo": Description(
        "PPO", "A network's moves get likelier if they did well, a little at a time."
    ),
    "reinforce": Description(
        "REINFORCE", "A network's moves get likelier if their games ended well."
    ),
    "alphazero": Description(
        "AlphaZero",
        "It plays itself with a tree search, and a network learns what the search found.",
    ),
    "supervised": Description("Supervised network", "It learns from examples, and not by playing."),
}


def description_of(config: RunConfig) -> Description:
    name = config.choices.get("learner") or "A run"
    return LEARNERS.get(name, Description(name))

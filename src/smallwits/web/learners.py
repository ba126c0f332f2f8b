"""What the pages call each learner, and how they describe it."""

from typing import NamedTuple

from smallwits.config.run_config import RunConfig


class Description(NamedTuple):
    title: str
    model: str
    """The model that goes without saying."""
    about: str


LEARNERS = {
    "beads": Description(
        "Matchboxes",
        "matchbox",
        "A box of beads per board. After a game, each move made gains or loses beads.",
    ),
    "td": Description(
        "Value network",
        "value_net",
        "It plays itself, and each board learns the value of its best move.",
    ),
    "online_td": Description(
        "Online value network",
        "value_net",
        "It plays itself, and each board learns from the next one.",
    ),
    "monte_carlo": Description(
        "Monte Carlo", "value_net", "A value network in which each board learns how its game ended."
    ),
    "q_learning": Description(
        "Q-learning",
        "table",
        "A table. Each move's value goes towards that of the best move after it.",
    ),
    "sarsa": Description(
        "SARSA", "table", "A table. Each move's value goes towards that of the move made after it."
    ),
    "dqn": Description(
        "DQN", "mlp", "Q-learning with a network, which learns from a store of its past moves."
    ),
    "ppo": Description(
        "PPO", "mlp", "A network's moves get likelier if they did well, a little at a time."
    ),
    "reinforce": Description(
        "REINFORCE", "mlp", "A network's moves get likelier if their games ended well."
    ),
    "alphazero": Description(
        "AlphaZero",
        "policy_value_net",
        "It plays itself with a tree search, and a network learns what the search found.",
    ),
    "mirror_descent": Description(
        "Mirror descent", "mlp", "It plays itself, and steps towards the moves that did best."
    ),
    "refutation": Description(
        "Refutation", "ntuple", "It plays itself, and replays the games in which it does worst."
    ),
    "correction": Description(
        "Correction", "ntuple", "It plays itself, and then a solver corrects its mistakes."
    ),
    "supervised": Description("Supervised", "", "It learns from examples, and not by playing."),
}


def description_of(config: RunConfig) -> Description:
    name = config.choices.get("learner") or "A run"
    return LEARNERS.get(name, Description(name, "", ""))

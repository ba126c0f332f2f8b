"""The forms of the Train page, one for each learner that it offers.

A request can only fill in these typed fields, so it can never pass a Hydra override of its own.
"""

import threading
from functools import cache
from typing import Annotated, Any, ClassVar, Literal, TypeAlias, get_args

from pydantic import Field

from smallwits.config.compose import compose
from smallwits.training.job import run_config_of
from smallwits.web.guard import RequestBody

Games = Annotated[int, Field(ge=1, le=2_000_000, title="Games")]
# Hydra's state is global, so only one thread may compose a config at a time.
_hydra_lock = threading.Lock()


def setting(key: str, title: str, low: float | None = None, high: int | None = None) -> Any:
    """A form field, labelled `title` on the page, that sets the config key `key`."""
    return Field(serialization_alias=key, title=title, ge=low, le=high)


class TrainingForm(RequestBody):
    """The fields that every form has. A subclass adds the settings of one learner."""

    title: ClassVar[str]
    about: ClassVar[str]
    """A sentence about the learner, shown under its title."""
    fixed_overrides: ClassVar[list[str]]
    """The Hydra overrides that select the learner and its model."""
    fewest_audits: ClassVar[int] = 20
    audit_every: ClassVar[int] = 5000
    """The most games between two audits (evaluations of the agent). A short run uses fewer."""
    game: str
    games: Games

    def overrides(self) -> list[str]:
        """The arguments for `train`. The caller must have checked that the game is built in."""
        values = self.model_dump(by_alias=True, exclude={"game", "games", "model"})
        every = max(1, min(self.audit_every, self.games // self.fewest_audits))
        settings = [f"{key}={value}" for key, value in values.items()]
        return [*_game_keys(self.game), *self.fixed_overrides, *settings, f"audit_every={every}"]


class MatchboxForm(TrainingForm):
    title: ClassVar = "Matchboxes"
    about: ClassVar = "A box of beads per board. After a game, each move made gains or loses beads."
    fixed_overrides: ClassVar = ["model=matchbox"]
    audit_every: ClassVar = 2000
    model: Literal["matchbox"]
    beads: Annotated[int, setting("model.beads", "Starting beads", 1, 1000)]
    win: Annotated[int, setting("learner.win", "For a win", -100, 100)]
    tie: Annotated[int, setting("learner.tie", "For a tie", -100, 100)]
    loss: Annotated[int, setting("learner.loss", "For a loss", -100, 100)]


class NetworkForm(TrainingForm):
    encoding: Annotated[Literal["onehot", "signed"], setting("encoding", "Encoding")]


class ValueLearningForm(NetworkForm):
    exploration: Annotated[float, setting("learner.exploration", "Share of random moves", 0, 1)]


class ValueNetForm(ValueLearningForm):
    title: ClassVar = "Value network"
    about: ClassVar = "It plays itself, and each board learns the value of its best move."
    fixed_overrides: ClassVar = ["model=value_net"]
    model: Literal["value_net"]


class MonteCarloForm(ValueLearningForm):
    title: ClassVar = "Monte Carlo"
    about: ClassVar = "The same network, but each board learns how its game ended."
    fixed_overrides: ClassVar = ["learner=monte_carlo"]
    model: Literal["monte_carlo"]


class TabularForm(TrainingForm):
    step_size: Annotated[float, setting("learner.step_size", "Step size", 0.001, 1)]
    exploration: Annotated[
        float, setting("learner.final_exploration", "Random moves at last", 0, 1)
    ]


class QLearningForm(TabularForm):
    title: ClassVar = "Q-learning"
    about: ClassVar = "A table. Each move's value goes towards that of the best move after it."
    fixed_overrides: ClassVar = ["model=table", "learner=q_learning"]
    model: Literal["q_learning"]


class SarsaForm(TabularForm):
    title: ClassVar = "SARSA"
    about: ClassVar = "A table. Each move's value goes towards that of the move made after it."
    fixed_overrides: ClassVar = ["model=table", "learner=sarsa"]
    model: Literal["sarsa"]


class DQNForm(NetworkForm):
    title: ClassVar = "DQN"
    about: ClassVar = "Q-learning with a network, which learns from a store of its past moves."
    fixed_overrides: ClassVar = ["model=mlp", "learner=dqn"]
    model: Literal["dqn"]


class PolicyGradientForm(NetworkForm):
    entropy: Annotated[float, setting("learner.entropy_weight", "Entropy bonus", 0, 10)]


class PPOForm(PolicyGradientForm):
    title: ClassVar = "PPO"
    about: ClassVar = "A network's moves get likelier if they did well, a little at a time."
    fixed_overrides: ClassVar = ["model=mlp", "learner=ppo"]
    model: Literal["ppo"]


class ReinforceForm(PolicyGradientForm):
    title: ClassVar = "REINFORCE"
    about: ClassVar = "A network's moves get likelier if their games ended well."
    fixed_overrides: ClassVar = ["model=mlp", "learner=reinforce"]
    model: Literal["reinforce"]


class AlphaZeroForm(NetworkForm):
    title: ClassVar = "AlphaZero"
    about: ClassVar = (
        "It plays itself with a tree search, and a network learns what the search found."
    )
    fixed_overrides: ClassVar = ["model=policy_value_net"]
    # Audits are slow for this agent, since each runs a search from every position.
    fewest_audits: ClassVar = 6
    model: Literal["policy_value_net"]
    simulations: Annotated[int, setting("learner.simulations", "Simulations a move", 2, 200)]


AnyForm: TypeAlias = (
    MatchboxForm
    | ValueNetForm
    | MonteCarloForm
    | QLearningForm
    | SarsaForm
    | DQNForm
    | PPOForm
    | ReinforceForm
    | AlphaZeroForm
)


@cache
def form_descriptions(game_id: str) -> list[dict[str, Any]]:
    """The title, text and fields of each form, filled with the defaults of `train` for the game."""
    return [_describe(form, game_id) for form in get_args(AnyForm)]


def _describe(form: type[TrainingForm], game_id: str) -> dict[str, Any]:
    with _hydra_lock:
        composed = compose("train", [*_game_keys(game_id), *form.fixed_overrides])
        values = run_config_of(composed).flat()
    fields = form.model_json_schema()["properties"]
    names = [name for name in fields if name not in ("game", "games", "model")]
    if "encoding" in fields and values["encoding"] not in fields["encoding"]["enum"]:
        values["encoding"] = "onehot"  # The page offers only the encodings that fit every game.
    return {
        "model": fields["model"]["const"],
        "title": form.title,
        "about": form.about,
        "fields": {
            name: fields[name]
            | {"value": values[form.model_fields[name].serialization_alias or name]}
            for name in (*names, "games")
        },
    }


def _game_keys(game_id: str) -> list[str]:
    name, *options = game_id.split()
    return [f"game={name}", *(f"game.{option}" for option in options)]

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
from smallwits.web.learners import LEARNERS

Games = Annotated[int, Field(ge=1, le=2_000_000, title="Games")]
# Hydra's state is global, so only one thread may compose a config at a time.
_hydra_lock = threading.Lock()


def setting(key: str, title: str, low: float | None = None, high: int | None = None) -> Any:
    """A form field, labelled `title` on the page, that sets the config key `key`."""
    return Field(serialization_alias=key, title=title, ge=low, le=high)


class TrainingForm(RequestBody):
    """The fields that every form has. A subclass adds the settings of one learner."""

    learner: ClassVar[str]
    """A subclass also has a field `model`, which names this learner, or a model that implies it."""
    fewest_audits: ClassVar[int] = 20
    audit_every: ClassVar[int] = 5000
    """The most games between two audits (evaluations of the agent). A short run uses fewer."""
    game: str
    games: Games

    def overrides(self) -> list[str]:
        """The arguments for `train`. The caller must have checked that the game is built in."""
        values = self.model_dump(by_alias=True, exclude={"game", "games", "model"})
        settings = [f"{key}={value}" for key, value in values.items()]
        every = self.games_between_audits(self.games)
        return [*self.choices(self.game), *settings, f"audit_every={every}"]

    @classmethod
    def choices(cls, game_id: str) -> list[str]:
        """The overrides that select the game, the learner and its model."""
        name, *options = game_id.split()
        (model,) = get_args(cls.model_fields["model"].annotation)
        chosen = f"learner={model}" if model == cls.learner else f"model={model}"
        return [f"game={name}", *(f"game.{option}" for option in options), chosen]

    @classmethod
    def games_between_audits(cls, games: int) -> int:
        return max(1, min(cls.audit_every, games // cls.fewest_audits))


class MatchboxForm(TrainingForm):
    learner: ClassVar = "beads"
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
    learner: ClassVar = "td"
    model: Literal["value_net"]


class MonteCarloForm(ValueLearningForm):
    learner: ClassVar = "monte_carlo"
    model: Literal["monte_carlo"]


class TabularForm(TrainingForm):
    step_size: Annotated[float, setting("learner.step_size", "Step size", 0.001, 1)]
    exploration: Annotated[
        float, setting("learner.final_exploration", "Random moves at last", 0, 1)
    ]


class QLearningForm(TabularForm):
    learner: ClassVar = "q_learning"
    model: Literal["q_learning"]


class SarsaForm(TabularForm):
    learner: ClassVar = "sarsa"
    model: Literal["sarsa"]


class DQNForm(NetworkForm):
    learner: ClassVar = "dqn"
    model: Literal["dqn"]


class PolicyGradientForm(NetworkForm):
    entropy: Annotated[float, setting("learner.entropy_weight", "Entropy bonus", 0, 10)]


class PPOForm(PolicyGradientForm):
    learner: ClassVar = "ppo"
    model: Literal["ppo"]


class ReinforceForm(PolicyGradientForm):
    learner: ClassVar = "reinforce"
    model: Literal["reinforce"]


class AlphaZeroForm(NetworkForm):
    learner: ClassVar = "alphazero"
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


FORMS: dict[str, type[TrainingForm]] = {form.learner: form for form in get_args(AnyForm)}


@cache
def usual_values(form: type[TrainingForm], game_id: str) -> dict[str, Any]:
    """The config that `train` gives this learner in this game, by dotted key."""
    with _hydra_lock:
        return run_config_of(compose("train", form.choices(game_id))).flat()


def form_descriptions(game_id: str) -> list[dict[str, Any]]:
    """The title, text and fields of each form, filled with the defaults of `train` for the game."""
    return [_describe(form, game_id) for form in FORMS.values()]


def _describe(form: type[TrainingForm], game_id: str) -> dict[str, Any]:
    values = dict(usual_values(form, game_id))
    fields = form.model_json_schema()["properties"]
    names = [name for name in fields if name not in ("game", "games", "model")]
    if "encoding" in fields and values["encoding"] not in fields["encoding"]["enum"]:
        values["encoding"] = "onehot"  # The page offers only the encodings that fit every game.
    return {
        "model": fields["model"]["const"],
        "title": LEARNERS[form.learner].title,
        "about": LEARNERS[form.learner].about,
        "fields": {
            name: fields[name]
            | {"value": values[form.model_fields[name].serialization_alias or name]}
            for name in (*names, "games")
        },
    }

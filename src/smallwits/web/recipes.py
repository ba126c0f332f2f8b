"""What the page can train. A request chooses among typed settings, and never writes an override."""

import threading
from functools import cache
from typing import Annotated, Any, ClassVar, Literal, TypeAlias, get_args

from pydantic import Field

from smallwits.config.compose import compose
from smallwits.core.registry import DEFAULT_GAME
from smallwits.training.job import run_config_of
from smallwits.web.guard import Body

Games = Annotated[int, Field(ge=1, le=2_000_000, title="Games")]
_hydra = threading.Lock()  # Its state is global.


def setting(key: str, title: str, low: float | None = None, high: int | None = None) -> Any:
    return Field(serialization_alias=key, title=title, ge=low, le=high)


class Recipe(Body):
    """A subclass's docstring is its title and its description on the page."""

    picks: ClassVar[list[str]]
    fewest_audits: ClassVar[int] = 20
    audit_every: ClassVar[int] = 5000
    """At most."""
    game: str = DEFAULT_GAME
    games: Games

    def overrides(self) -> list[str]:
        """The game must be a built-in one."""
        values = self.model_dump(by_alias=True, exclude={"game", "games", "model"})
        every = max(1, min(self.audit_every, self.games // self.fewest_audits))
        settings = [f"{key}={value}" for key, value in values.items()]
        return [*_game_keys(self.game), *self.picks, *settings, f"audit_every={every}"]


class Matchbox(Recipe):
    """Matchboxes: A box of beads per board. After a game, each move made gains or loses beads."""

    picks: ClassVar = ["model=matchbox"]
    audit_every: ClassVar = 2000
    model: Literal["matchbox"]
    beads: Annotated[int, setting("model.beads", "Starting beads", 1, 1000)]
    win: Annotated[int, setting("learner.win", "For a win", -100, 100)]
    tie: Annotated[int, setting("learner.tie", "For a tie", -100, 100)]
    loss: Annotated[int, setting("learner.loss", "For a loss", -100, 100)]


class Network(Recipe):
    encoding: Annotated[Literal["onehot", "signed"], setting("encoding", "Encoding")]


class Explorer(Network):
    exploration: Annotated[float, setting("learner.exploration", "Share of random moves", 0, 1)]


class ValueNet(Explorer):
    """Value network: It plays itself, and each board learns the value of its best move."""

    picks: ClassVar = ["model=value_net"]
    model: Literal["value_net"]


class MonteCarlo(Explorer):
    """Monte Carlo: The same network, but each board learns how its game ended."""

    picks: ClassVar = ["learner=monte_carlo"]
    model: Literal["monte_carlo"]


class Tabular(Recipe):
    step_size: Annotated[float, setting("learner.step_size", "Step size", 0.001, 1)]
    exploration: Annotated[
        float, setting("learner.final_exploration", "Random moves at last", 0, 1)
    ]


class QLearning(Tabular):
    """Q-learning: A table. Each move's value goes towards that of the best move after it."""

    picks: ClassVar = ["model=table", "learner=q_learning"]
    model: Literal["q_learning"]


class Sarsa(Tabular):
    """SARSA: A table. Each move's value goes towards that of the move made after it."""

    picks: ClassVar = ["model=table", "learner=sarsa"]
    model: Literal["sarsa"]


class DQN(Network):
    """DQN: Q-learning with a network, which learns from a store of its past moves."""

    picks: ClassVar = ["model=mlp", "learner=dqn"]
    model: Literal["dqn"]


class Policy(Network):
    entropy: Annotated[float, setting("learner.entropy_weight", "Entropy bonus", 0, 10)]


class PPO(Policy):
    """PPO: A network's moves get likelier if they did well, a little at a time."""

    picks: ClassVar = ["model=mlp", "learner=ppo"]
    model: Literal["ppo"]


class Reinforce(Policy):
    """REINFORCE: A network's moves get likelier if their games ended well."""

    picks: ClassVar = ["model=mlp", "learner=reinforce"]
    model: Literal["reinforce"]


class AlphaZero(Network):
    """AlphaZero: It plays itself with a tree search, and a network learns what the search found."""

    picks: ClassVar = ["model=policy_value_net"]
    fewest_audits: ClassVar = 6  # Each one searches every position.
    model: Literal["policy_value_net"]
    simulations: Annotated[int, setting("learner.simulations", "Simulations a move", 2, 200)]


AnyRecipe: TypeAlias = (
    Matchbox | ValueNet | MonteCarlo | QLearning | Sarsa | DQN | PPO | Reinforce | AlphaZero
)


@cache
def forms(game_id: str) -> list[dict[str, Any]]:
    """Each recipe's fields, with the values that `train` would give them in that built-in game."""
    return [_form(recipe, game_id) for recipe in get_args(AnyRecipe)]


def _form(recipe: type[Recipe], game_id: str) -> dict[str, Any]:
    with _hydra:
        values = run_config_of(compose("train", [*_game_keys(game_id), *recipe.picks])).flat()
    schema = recipe.model_json_schema()
    (title, _, about), fields = schema["description"].partition(": "), schema["properties"]
    names = [name for name in fields if name not in ("game", "games", "model")]
    if "encoding" in fields and values["encoding"] not in fields["encoding"]["enum"]:
        values["encoding"] = "onehot"  # The page offers only those that fit every game.
    return {
        "model": fields["model"]["const"],
        "title": title,
        "about": about,
        "fields": {
            name: fields[name]
            | {"value": values[recipe.model_fields[name].serialization_alias or name]}
            for name in (*names, "games")
        },
    }


def _game_keys(game_id: str) -> list[str]:
    name, *options = game_id.split()
    return [f"game={name}", *(f"game.{option}" for option in options)]

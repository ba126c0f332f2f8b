"""A run's whole config, as plain values."""

import json
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import Field

from smallwits.config.checks import checked
from smallwits.core.bounds import Count, Seed
from smallwits.core.errors import UserError, unknown_key

Part: TypeAlias = dict[str, Any]
"""The config of one component, such as the model: its class in `_target_`, and its arguments."""

GROUPS = (
    "game",
    "model",
    "learner",
    "encoding",
    "optimizer",
    "scheduler",
    "data",
    "player",
    "evaluator",
)
"""The config groups that each select one component of a run."""
CHOSEN_GROUPS = (*GROUPS, "experiment")
NO_PART = "none"
"""The option that selects no component, as in `optimizer=none`."""
ADJUSTABLE = ("games", "epochs", "audit_every", "device", "threads", "compiled", "snapshots")
"""The keys that a resumed run may change."""
ORIGINS = ("choices", "typed", "presets", "earlier_budgets")
"""The fields that record where the values came from. They are not config keys."""


@dataclass(frozen=True, kw_only=True)
class RunConfig:
    game: Part
    learner: Part
    evaluator: Part
    model: Part | None = None
    encoding: Part | None = None
    optimizer: Part | None = None
    scheduler: Part | None = None
    data: Part | None = None
    player: Part | None = None
    seed: Seed
    games: Count
    epochs: Count
    folds: Annotated[int, Field(ge=2, le=100)] | None
    folds_by: Literal["rows", "board", "symmetry"]
    audit_every: Count | None
    device: str
    threads: Annotated[int, Field(ge=1, le=1024)]
    compiled: bool
    snapshots: bool = False
    init_from: str | None = None
    choices: dict[str, str] = field(default_factory=dict)
    """The option picked in each config group."""
    typed: list[str] = field(default_factory=list)
    """The keys that the user gave as overrides."""
    presets: dict[str, str] = field(default_factory=dict)
    """Maps each key whose value came from a preset to that preset's name."""
    earlier_budgets: list[int] = field(default_factory=list)
    """The budgets that the run's schedule followed, before a resume changed it."""

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> Self:
        for key in values.keys() - {*KEYS, *ORIGINS}:
            raise unknown_key(key, KEYS)
        config = cls(**checked(cls, values))
        for group, part in config.parts().items():
            if "_target_" not in part:
                raise UserError(
                    f"the {group} has settings but no class; choose an option with {group}=,"
                    f" add a _target_ to its file, or leave its settings out"
                )
        return config

    def parts(self) -> dict[str, Part]:
        return {group: part for group in GROUPS if (part := getattr(self, group)) is not None}

    def plays(self, name: str, game: Part) -> bool:
        """Whether the run's game is the option `name`, with the settings in `game`."""
        same = (self.game.get(key) == value for key, value in game.items() if key != "_target_")
        return self.choices.get("game") == name and all(same)

    def name(self, group: str) -> str:
        """The group's option as a user types it: `model=value_net`."""
        return f"{group}={self.choices.get(group, NO_PART)}"

    def flat(self) -> dict[str, Any]:
        """The config as one flat dict, such as {"learner": "td", "learner.discount": 0.9, ...}."""
        values = {k: v for k, v in asdict(self).items() if k not in (*GROUPS, *ORIGINS)}
        for group, part in self.parts().items():
            values |= {f"{group}.{key}": value for key, value in part.items()}
        return {g: self.choices[g] for g in ("experiment", *GROUPS) if g in self.choices} | values

    def preset_settings(self) -> dict[str, list[str]]:
        """Maps the name of each preset used to what it set, as `key=value` strings."""
        values, settings = self.flat(), defaultdict(list)
        for key, preset in self.presets.items():
            settings[preset].append(f"{key}={as_typed(values.get(key))}")
        return dict(settings)


KEYS = [each.name for each in fields(RunConfig) if each.name not in ORIGINS]


def as_typed(value: Any) -> str:
    """A value as a user would type it in an override."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)  # So that 1 and 1.0 compare as equal text.
    return value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))

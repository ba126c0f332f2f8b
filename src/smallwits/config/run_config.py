"""A run's whole config, as plain values."""

import json
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import Field

from smallwits import compat
from smallwits.config.checks import checked
from smallwits.core.bounds import Count, Seed

Part: TypeAlias = dict[str, Any]
"""A class, by its dotted name under `_target_`, and its options."""

GROUPS = ("game", "model", "learner", "encoding", "optimizer", "data", "player", "evaluator")
ADJUSTABLE = ("games", "epochs", "audit_every", "device", "threads", "compiled")
"""The keys that a resumed run may change."""
ORIGINS = ("choices", "typed", "presets")
"""They say where the values came from, and are no keys themselves."""


@dataclass(frozen=True, kw_only=True)
class RunConfig:
    game: Part
    learner: Part
    evaluator: Part
    model: Part | None = None
    encoding: Part | None = None
    optimizer: Part | None = None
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
    choices: dict[str, str] = field(default_factory=dict)
    """The option picked in each config group."""
    typed: list[str] = field(default_factory=list)
    """The keys that the user gave."""
    presets: dict[str, str] = field(default_factory=dict)
    """By key: the preset that gave it its value."""

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> Self:
        fields = checked(cls, values)
        fields |= {group: compat.upgraded(fields[group]) for group in GROUPS if fields.get(group)}
        return cls(**fields)

    def parts(self) -> dict[str, Part]:
        return {group: part for group in GROUPS if (part := getattr(self, group)) is not None}

    def plays(self, name: str, game: Part) -> bool:
        """Whether its game is that option, with those settings."""
        same = (self.game.get(key) == value for key, value in game.items() if key != "_target_")
        return self.choices.get("game") == name and all(same)

    def name(self, group: str) -> str:
        """As a user types it: `model=value_net`."""
        return f"{group}={self.choices.get(group, 'null')}"

    def flat(self) -> dict[str, Any]:
        """Every value by its dotted key; a group's own key holds the option picked."""
        values = {k: v for k, v in asdict(self).items() if k not in (*GROUPS, *ORIGINS)}
        for group, part in self.parts().items():
            values |= {f"{group}.{key}": value for key, value in part.items()}
        return {g: self.choices[g] for g in ("experiment", *GROUPS) if g in self.choices} | values

    def preset_settings(self) -> dict[str, list[str]]:
        """By preset: what it set, as `key=value`."""
        values, settings = self.flat(), defaultdict(list)
        for key, preset in self.presets.items():
            settings[preset].append(f"{key}={as_typed(values.get(key))}")
        return dict(settings)


def as_typed(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)  # 1 and 1.0 are one setting.
    return value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))

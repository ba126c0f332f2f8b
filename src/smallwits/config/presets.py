"""Which values of a run came from the presets under conf/preset/."""

import json
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import asdict, replace
from typing import Any

from smallwits.compat import ADDED_KEYS
from smallwits.config.checks import checked_value, parameters
from smallwits.config.compose import CONF, Job, compose
from smallwits.config.run_config import RunConfig

RATES = "adam_lr", "adagrad_lr"
"""A preset's learning rates. Each optimizer reads only its own, as another's would not suit it."""
PICKS = "picks"
"""A preset's options for other groups. In Hydra a learner's file cannot pick the model."""


def stored_key(key: str) -> str:
    """The key under which a run holds what `key` sets."""
    return "optimizer.lr" if key in RATES else key


def with_picks(job: Job) -> Job:
    """Composed again with those that the user has left open. They do not count as typed."""
    if "experiment" in job.choices:
        return job
    folders = [f"file://{folder}" for folder in dict.fromkeys(job.search_path) if folder != CONF]
    picked = dict[str, str]()
    while True:  # A model that a learner picks may pick its encoding.
        offered = checked_value(PICKS, job.values.get(PICKS, {}), dict[str, str])
        picks = {g: name for g, name in offered.items() if g not in {*job.typed, *picked}}
        if not picks:
            return job
        picked |= picks
        extra = [f"{group}={name}" for group, name in picked.items()]
        again = compose(
            "train", [*job.overrides, *extra, f"hydra.searchpath={json.dumps(folders)}"]
        )
        job = replace(job, values=again.values, choices=again.choices)


def with_presets(job: Job, config: RunConfig, classes: Mapping[str, type]) -> RunConfig:
    """Notes what each preset set, less what it set for a part that has no such key."""
    presets, parts = _presets_of(job, config), deepcopy(config.parts())
    for key, preset in list(presets.items()):
        group, _, name = key.partition(".")
        # In the group that the preset is named for, an unknown key is a slip, and is refused.
        in_passing = preset.startswith("preset/") and group not in preset.split("/")[1]
        # A user's subclass may be older than a key of the class that it extends.
        newer = any(name in added for added in ADDED_KEYS.values())
        if name and (in_passing or newer) and name not in parameters(classes[group]):
            del presets[key], parts[group][name]
    return RunConfig.from_dict(asdict(config) | parts | {"presets": presets})


def _presets_of(job: Job, config: RunConfig) -> dict[str, str]:
    """By key: the preset that gave its value. What overrules a preset is not counted."""
    values, presets = config.flat(), dict[str, str]()
    for group, option in job.choices.items():  # Hydra lists the last to apply first.
        if group.startswith(("preset/", "tuned")):
            for key, value in _settings(job.options(group, option).get(option, {})).items():
                if key in values and values[key] == value and key not in config.typed:
                    presets.setdefault(key, f"{group}/{option}")
    return presets


def _settings(preset: dict[str, Any]) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    for key, value in preset.items():
        if isinstance(value, dict):
            settings |= {f"{key}.{inner}": setting for inner, setting in value.items()}
        else:
            settings[stored_key(key)] = value
    return settings

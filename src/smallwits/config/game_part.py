"""Describes a game object as a config would, so that a run can store it and build it again."""

import json
from contextlib import suppress

from smallwits.config.checks import checked_value, parameters
from smallwits.config.run_config import Part
from smallwits.core import registry
from smallwits.core.errors import UserError
from smallwits.core.game import BaseGame, title

UNSTORED = "<not stored"
"""The prefix of the placeholder saved in place of a game's argument that JSON cannot hold."""


def part_of(game: BaseGame) -> Part:
    """The config that rebuilds `game`. Each argument is read from the attribute of that name."""
    cls = type(written := game.as_written)
    unstored = f"{UNSTORED}: {title(game)}>"  # So different games get different configs.
    options = {name: getattr(written, name, unstored) for name in parameters(cls)}
    module = registry.GAMES.get(registry.built_in_name(game) or "", cls.__module__)
    return {"_target_": f"{module}.{cls.__qualname__}"} | {
        name: json.loads(json.dumps(value, default=lambda _: unstored, skipkeys=True))
        for name, value in options.items()
    }


def altered_arguments(game: BaseGame) -> list[str]:
    """The game's arguments that saving and loading would change, such as a tuple into a list."""
    part, altered = part_of(game), []
    for name, hint in parameters(type(game.as_written)).items():
        if isinstance(part[name], list | dict) and UNSTORED not in str(part[name]):
            with suppress(UserError):  # Loading will report this error itself.
                if checked_value(name, part[name], hint) != getattr(game.as_written, name):
                    altered.append(name)
    return altered


def full_title(game: BaseGame) -> str:
    """The game's `title`, followed by its settings that are lists or dicts."""
    long = (f"{k}={v}" for k, v in part_of(game).items() if isinstance(v, list | dict))
    return " ".join([title(game), *long])

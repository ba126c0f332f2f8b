"""A game object, as the part of a config that a run stores."""

import json
from contextlib import suppress

from smallwits.config.checks import checked_value, parameters
from smallwits.config.run_config import Part
from smallwits.core import registry
from smallwits.core.errors import UserError
from smallwits.core.game import BaseGame, title

UNSTORED = "<not stored"


def part_of(game: BaseGame) -> Part:
    """The config that builds a game again. Its attributes are taken for its arguments."""
    cls = type(game)
    unstored = f"{UNSTORED}: {title(game)}>"  # Two such games must still compare as different.
    options = {name: getattr(game, name, unstored) for name in parameters(cls)}
    module = registry.GAMES.get(registry.built_in_name(game) or "", cls.__module__)
    return {"_target_": f"{module}.{cls.__qualname__}"} | {
        name: json.loads(json.dumps(value, default=lambda _: unstored, skipkeys=True))
        for name, value in options.items()
    }


def altered_arguments(game: BaseGame) -> list[str]:
    """Those that `part_of` stores as something else, as it does a tuple that is not annotated."""
    part, altered = part_of(game), []
    for name, hint in parameters(type(game)).items():
        if isinstance(part[name], list | dict) and UNSTORED not in str(part[name]):
            with suppress(UserError):  # Then a load fails aloud.
                if checked_value(name, part[name], hint) != getattr(game, name):
                    altered.append(name)
    return altered


def full_title(game: BaseGame) -> str:
    """With the settings that are too long for a `title`."""
    long = (f"{k}={v}" for k, v in part_of(game).items() if isinstance(v, list | dict))
    return " ".join([title(game), *long])

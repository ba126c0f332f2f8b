"""Train small game-playing agents, and learn exactly how good they are.

The names here are the public API: see docs/python.md.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from smallwits.api import (
        analyze,
        as_agent,
        audit,
        make_game,
        match,
        pettingzoo_env,
        prove,
        train,
    )
    from smallwits.core.agent import Agent
    from smallwits.core.encoding import Encoding
    from smallwits.core.game import Game
    from smallwits.core.learner import Learner
    from smallwits.core.plain_game import PlainGame
    from smallwits.core.traits import Traits
    from smallwits.evaluation.contract import check_game
    from smallwits.training.loading import load_agent

__all__ = [
    "Agent",
    "Encoding",
    "Game",
    "Learner",
    "PlainGame",
    "Traits",
    "analyze",
    "as_agent",
    "audit",
    "check_game",
    "load_agent",
    "make_game",
    "match",
    "pettingzoo_env",
    "prove",
    "train",
]

# Each name is imported on first use, because importing PyTorch takes seconds.
_HOMES = {
    "Agent": "core.agent",
    "Encoding": "core.encoding",
    "Game": "core.game",
    "Learner": "core.learner",
    "PlainGame": "core.plain_game",
    "Traits": "core.traits",
    "analyze": "api",
    "as_agent": "api",
    "audit": "api",
    "check_game": "evaluation.contract",
    "load_agent": "training.loading",
    "make_game": "api",
    "match": "api",
    "pettingzoo_env": "api",
    "prove": "api",
    "train": "api",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        if name.isidentifier() and find_spec(f"smallwits.{name}"):
            return import_module(f"smallwits.{name}")
        raise AttributeError(f"module 'smallwits' has no attribute {name!r}")
    return getattr(import_module(f"smallwits.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__

"""Train small game-playing agents, and learn exactly how good they are.

The names here are the public API: see docs/python.md.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from smallwits.agents import Agent
    from smallwits.cli.train import train
    from smallwits.encodings import Encoding
    from smallwits.evaluation.analysis import analyze
    from smallwits.evaluation.audit import audit
    from smallwits.games import Game
    from smallwits.learners import Learner
    from smallwits.training.loading import load_agent

__all__ = ["Agent", "Encoding", "Game", "Learner", "analyze", "audit", "load_agent", "train"]

# Imported on first use: PyTorch takes seconds, which a command should be able to interrupt.
_HOMES = {
    "Agent": "agents",
    "Encoding": "encodings",
    "Game": "games",
    "Learner": "learners",
    "analyze": "evaluation.analysis",
    "audit": "evaluation.audit",
    "load_agent": "training.loading",
    "train": "cli.train",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'smallwits' has no attribute {name!r}")
    return getattr(import_module(f"smallwits.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__

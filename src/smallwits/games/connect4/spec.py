"""Connect Four's record."""

from dataclasses import replace
from functools import cache

from smallwits.agents.baselines import MinimaxAgent, PerfectAgent, RandomAgent
from smallwits.core.game import RULES
from smallwits.core.solver import Solver
from smallwits.core.spec import Asset
from smallwits.games import default
from smallwits.games.connect4 import shipped
from smallwits.games.connect4.rules import ConnectFour
from smallwits.games.connect4.solver import ConnectFourSolver
from smallwits.training.loading import load_agent

_shared_solver = cache(ConnectFourSolver)  # It remembers what it has proved.


def _has_book(game: ConnectFour) -> bool:
    """A subclass may have changed a rule."""
    same = (getattr(type(game), rule) is getattr(ConnectFour, rule) for rule in RULES)
    return game.is_standard and all(same)


def _solver(game: ConnectFour) -> Solver:
    return _shared_solver() if _has_book(game) else default.SPEC.solver(game)


def _perfect(game: ConnectFour) -> PerfectAgent:
    return PerfectAgent(game, _shared_solver() if _has_book(game) else None)


SPEC = replace(
    default.SPEC,
    game_class=ConnectFour,
    agents={
        "random": RandomAgent,
        "minimax": MinimaxAgent,
        "connect4_pretrained": lambda game: load_agent(shipped.PRETRAINED, game),
        "perfect": _perfect,
    },
    default_agent=lambda game, command: "connect4_pretrained" if game.is_standard else "perfect",
    solver=_solver,
    solved_positions=lambda game: shipped.POSITIONS if game.is_standard else None,
    assets={
        "connect4_positions": Asset(shipped.FOLDER, shipped.write_positions),
        "connect4_pretrained": Asset(shipped.FOLDER, shipped.write_pretrained),
    },
)

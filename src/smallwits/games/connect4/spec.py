"""Connect Four's record."""

from dataclasses import replace
from functools import cache

from smallwits.agents.baselines import MinimaxAgent, PerfectAgent, RandomAgent
from smallwits.agents.mcts import MCTSAgent
from smallwits.core.agent import Agent
from smallwits.core.solver import Solver
from smallwits.core.spec import Asset
from smallwits.games import default
from smallwits.games.connect4 import connectx, history, shipped
from smallwits.games.connect4.diagram import ConnectFourDiagram
from smallwits.games.connect4.rules import ConnectFour
from smallwits.games.connect4.solver import ConnectFourSolver
from smallwits.outside.openspiel import OpenSpielAdapter
from smallwits.training.loading import load_agent

COSMETIC = {"render", "render_moves", "parse", "cells", "lines", "symmetries", "_abc_impl"}
"""What a subclass may override and still be the game that the book is about."""
SMALLER = (4, 4), (4, 5), (5, 4), (4, 6), (5, 5), (6, 4)
_shared_solver = cache(ConnectFourSolver)  # It remembers what it has proved.


def _has_book(game: ConnectFour) -> bool:
    subclasses = set(type(game).__mro__) - set(ConnectFour.__mro__)
    names = {name for cls in subclasses for name in vars(cls) if not name.startswith("__")}
    return game.is_standard and names & set(dir(ConnectFour)) <= COSMETIC


def _solver(game: ConnectFour) -> Solver:
    return _shared_solver() if _has_book(game) else default.SPEC.solver(game)


def _default_agent(game: ConnectFour, command: str) -> str | None:
    return (
        "connect4_pretrained" if game.is_standard else default.LADDER.default_agent(game, command)
    )


def _unfit(game: ConnectFour) -> list[str]:
    return (
        []
        if _has_book(game)
        else ["connect4_pretrained", "connect4_proved", *default.SPEC.unfit(game)]
    )


def _openspiel_name(game: ConnectFour) -> str:
    return f"connect_four(columns={game.columns},rows={game.rows})"


def _proved(game: ConnectFour) -> Agent:
    agent = load_agent(shipped.PROVED, game)
    agent.best_name = agent.best_name.replace("solver-taught", "solver-taught as X only")
    return agent


def _perfect(game: ConnectFour) -> PerfectAgent:
    return PerfectAgent(game, _shared_solver() if _has_book(game) else None)


SPEC = replace(
    default.SPEC,
    game_class=ConnectFour,
    agents={
        "random": RandomAgent,
        "minimax": MinimaxAgent,
        "connect4_pretrained": lambda game: load_agent(shipped.PRETRAINED, game),
        "connect4_proved": _proved,
        "perfect": _perfect,
        "mcts": MCTSAgent,
    },
    agent_labels={"connect4_proved": "connect4_proved (as X, with 0 stored exceptions)"},
    default_agent=_default_agent,
    interfaces=default.INTERFACES
    | {"kaggle": connectx.adapted, "openspiel": OpenSpielAdapter(_openspiel_name, history.line_to)},
    solver=_solver,
    boards={"Connect Four": {}}
    | {f"Connect Four {c}x{r}": {"columns": c, "rows": r} for c, r in SMALLER},
    diagram=ConnectFourDiagram,
    unfit=_unfit,
    solved_positions=lambda game: shipped.POSITIONS if game.is_standard else None,
    assets={
        "connect4_positions": Asset(shipped.FOLDER, shipped.write_positions),
        "connect4_pretrained": Asset(shipped.FOLDER, shipped.write_pretrained),
        "connect4_proved": Asset(shipped.FOLDER, shipped.write_proved),
    },
)

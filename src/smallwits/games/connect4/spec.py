"""The `GameSpec` of Connect Four: its agents, solver, sizes and shipped files."""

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

PROVED_EXCEPTIONS = "0 stored exceptions"
SMALLER_BOARDS = (4, 4), (4, 5), (5, 4), (4, 6), (5, 5), (6, 4)
# One solver is shared, so that its transposition table is reused.
_shared_solver = cache(ConnectFourSolver)


def _has_book(game: ConnectFour) -> bool:
    """Whether the solver and its opening book apply. A subclass may have changed the rules."""
    return type(game) is ConnectFour and game.is_standard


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
    """Loads `connect4_proved`, and labels it as trained only as X, which its checkpoint omits."""
    agent = load_agent(shipped.PROVED, game)
    agent.best_name = f"its best move (solver-taught as X only, {PROVED_EXCEPTIONS})"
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
    agent_labels=default.LABELS
    | {
        "connect4_pretrained": "Strong: a trained network",
        "connect4_proved": f"Champion as X (solver-taught, {PROVED_EXCEPTIONS})",
    },
    default_agent=_default_agent,
    interfaces=default.INTERFACES
    | {"kaggle": connectx.adapted, "openspiel": OpenSpielAdapter(_openspiel_name, history.line_to)},
    solver=_solver,
    boards={"Connect Four": {}}
    | {f"Connect Four {c}x{r}": {"columns": c, "rows": r} for c, r in SMALLER_BOARDS},
    diagram=ConnectFourDiagram,
    unfit=_unfit,
    solved_positions=lambda game: shipped.POSITIONS if game.is_standard else None,
    assets={
        "connect4_positions": Asset(shipped.FOLDER, shipped.write_positions),
        "connect4_pretrained": Asset(shipped.FOLDER, shipped.write_pretrained),
        "connect4_proved": Asset(shipped.FOLDER, shipped.write_proved),
    },
)

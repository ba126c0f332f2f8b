"""The public functions that stand in for a command: see docs/python.md."""

import io
import os
from contextlib import nullcontext, redirect_stdout
from typing import Any

from smallwits.bounds import MatchGames, MoveSeconds, Seed
from smallwits.config.checks import checked, checked_value
from smallwits.config.compose import compose, empty_option
from smallwits.config.game_part import full_title
from smallwits.config.overrides import key_of
from smallwits.core.agent import Agent, BaseAgent
from smallwits.core.errors import UserError, require_extra
from smallwits.core.game import BaseGame, Game, State
from smallwits.core.match import Match
from smallwits.evaluation import analysis, proof
from smallwits.evaluation import audit as audits
from smallwits.evaluation.match import within_patience
from smallwits.memory import memory_errors
from smallwits.outside.adapt import board_game, first_game_with, from_function, guarded
from smallwits.outside.faults import MOVE_SECONDS
from smallwits.outside.function import Function
from smallwits.outside.openspiel import is_openspiels
from smallwits.registry import name_of, spec_named, spec_of
from smallwits.training.job import run_job
from smallwits.training.loading import check_plays, load_consented
from smallwits.training.outside_names import instance_of
from smallwits.training.run import Run


def make_game(name: str, /, **options: Any) -> BaseGame[Any]:
    """A built-in game, as `game=name` gives it. The options are its config keys."""
    cls = spec_named(name).game_class
    return cls(**checked(cls, options, "game."))


def train(
    *overrides: str,
    folder: str | os.PathLike[str] | None = None,
    game: BaseGame[Any] | str | None = None,
    quiet: bool = False,
) -> Run:
    """Trains as the command does: `train("encoding=signed", "games=100000")`."""
    for override in overrides:
        if not isinstance(override, str):
            raise UserError(
                f"an override is text, as in 'games=1000', not a {type(override).__name__};"
                " give a game as game=MyGame()"
            )
    if isinstance(game, str):
        game = make_game(game)
    extra = [] if folder is None else [f"hydra.run.dir={os.fspath(folder)}"]
    if game is not None:
        if not isinstance(game, BaseGame):
            raise UserError(f"{game!r:.60} is no game; give an instance, as in game=MyGame()")
        if any(key_of(override).partition(".")[0] == "game" for override in overrides):
            raise UserError("the game is given twice; leave it out of the overrides")
        # A built-in game brings its picks and presets, and so does a subclass of one.
        extra.append(f"game={name_of(game) or empty_option('game')}")
    with redirect_stdout(io.StringIO()) if quiet else nullcontext(), memory_errors():
        return run_job(compose("train", [*overrides, *extra]), game)


def as_agent(
    agent: object,
    game: Game | None = None,
    interface: str | None = None,
    move_seconds: float = MOVE_SECONDS,
) -> Agent:
    """Anyone's agent: a function, an `Agent`, another library's, or a name as `agent=` takes."""
    seconds = checked_value("move_seconds", move_seconds, MoveSeconds)
    game = None if game is None else board_game(game)
    if interface:
        first_game_with(interface)
    if isinstance(agent, str | os.PathLike):
        name = f"{interface}:{os.fspath(agent)}" if interface else os.fspath(agent)
        return _of_board(load_consented(name, game, move_seconds=seconds))
    if isinstance(agent, type) and issubclass(agent, Agent):
        agent = instance_of(agent, agent.__name__, game)
    if not isinstance(agent, BaseAgent):
        name = getattr(agent, "__name__", type(agent).__name__)
        return from_function(agent, game, interface, name, seconds)
    adapted = guarded(_of_board(agent), type(agent).__name__, seconds)
    check_plays(type(agent).__name__, adapted, game)
    return adapted


def audit(agent: Agent | Function, whole: bool | None = None) -> audits.Audit:
    """Compares it with perfect play in every position; a slow one, where its own play leads."""
    if isinstance(whole, BaseGame):
        raise UserError("the game goes with the agent: audit(as_agent(function, game))")
    return audits.audit(_of_board(_agent(agent)), checked_value("whole", whole, bool | None))


def analyze(agent: Agent | Function, position: str | State | None = None) -> analysis.Analysis:
    """`position` is typed, or one of the game's states; by default the opening."""
    return analysis.analyze(_of_board(_agent(agent)), position)


def match(
    agent: BaseAgent | Function,
    opponent: BaseAgent | Function,
    games: int | None = None,
    seed: int = 0,
) -> Match:
    """Plays as `evaluate` does. The two take turns to open."""
    game = next((side.game for side in (agent, opponent) if isinstance(side, BaseAgent)), None)
    agent, opponent = _agent(agent, game), _agent(opponent, game)
    if (ours := full_title(agent.game)) != (theirs := full_title(opponent.game)):
        raise UserError(f"the agent plays {ours} and its opponent {theirs}; give two of one game")
    spec = spec_of(agent.game)
    games = checked_value("games", games, MatchGames | None) or within_patience(
        spec.match_games(agent.game), agent, opponent
    )
    return spec.match(agent, opponent, games, checked_value("seed", seed, Seed))


def prove(
    agent: Agent | Function,
    seat: str = "x",
    target: str | None = None,
    max_positions: int = proof.MAX_POSITIONS,
    max_seconds: float = proof.MAX_SECONDS,
) -> proof.Proof:
    """Whether the agent's best move gets `target` in its seat, against every reply."""
    limits = {"max_positions": max_positions, "max_seconds": max_seconds}
    settings = checked(proof.prove, {"seat": seat, "target": target} | limits, supplied=["agent"])
    return proof.prove(_of_board(_agent(agent)), **settings)


def pettingzoo_env(game: Game, render_mode: str | None = None) -> Any:
    """The game as PettingZoo's `AECEnv`."""
    require_extra("pettingzoo", "pettingzoo_env", "pettingzoo")
    from smallwits.export.pettingzoo_env import environment

    return environment(board_game(game), render_mode)


def _agent(agent: object, game: Any = None) -> BaseAgent:
    """A class of the user's is watched as any agent from outside is, but never timed."""
    if isinstance(agent, Agent) and not type(agent).__module__.startswith("smallwits."):
        return guarded(agent, type(agent).__name__, None)
    if isinstance(agent, BaseAgent):
        return agent
    if not (callable(agent) or is_openspiels(agent)):
        raise UserError(f"{agent!r:.60} is no agent; use load_agent or as_agent")
    return as_agent(agent, game)


def _of_board(agent: BaseAgent) -> Agent:
    if not isinstance(agent, Agent):
        raise UserError(f"a {type(agent).__name__} is no board game's agent; use match")
    return agent

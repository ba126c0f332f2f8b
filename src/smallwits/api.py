"""The public functions, which do from Python what the commands do: see docs/python.md."""

import io
import os
from contextlib import nullcontext, redirect_stdout
from typing import Any

from smallwits.config.checks import checked, checked_value
from smallwits.config.compose import compose, empty_option
from smallwits.config.game_part import full_title
from smallwits.config.overrides import key_of
from smallwits.core.agent import Agent, BaseAgent
from smallwits.core.bounds import MatchGames, MoveSeconds, OpeningMoves, Seed
from smallwits.core.errors import UserError, require_extra
from smallwits.core.game import BaseGame, Game, State, is_extensive, require_traits
from smallwits.core.match import Match
from smallwits.core.plain_game import PlainGame
from smallwits.core.registry import name_of, spec_named, spec_of
from smallwits.core.traits import BOARD
from smallwits.evaluation import analysis, proof
from smallwits.evaluation import audit as audits
from smallwits.evaluation.audit_result import Audit
from smallwits.evaluation.extensive import analysis as extensive_analysis
from smallwits.evaluation.extensive.audit import ExtensiveAudit
from smallwits.evaluation.extensive.audit import audit as extensive_audit
from smallwits.evaluation.match import play_match, within_time_budget
from smallwits.outside.adapt import (
    adapted,
    as_game,
    first_game_with,
    guarded_unless_built_in,
    is_built_in_agent,
)
from smallwits.outside.code import Source
from smallwits.outside.examined import examined
from smallwits.outside.faults import MOVE_SECONDS
from smallwits.outside.function import Function
from smallwits.outside.openspiel import is_openspiels
from smallwits.plain.game import batched
from smallwits.runtime.memory import memory_errors
from smallwits.solvers.stale import forget_if_changed
from smallwits.training.job import run_job
from smallwits.training.loading import load_consented, playing
from smallwits.training.run import Run


def make_game(name: str | PlainGame, /, **options: Any) -> BaseGame:
    """A built-in game, as `game=name` gives it, or a `PlainGame` as the `Game` that runs it."""
    if isinstance(name, PlainGame) and not options:
        return batched(name)
    if not isinstance(name, str):
        raise UserError("give a built-in game's name, or yours as in make_game(MyGame(size=4))")
    cls = spec_named(name).game_class
    return batched(cls(**checked(cls, options, "game.")))


def train(
    *overrides: str,
    folder: str | os.PathLike[str] | None = None,
    game: BaseGame | str | None = None,
    quiet: bool = False,
) -> Run:
    """Trains as the command does: `train("encoding=signed", "games=100000")`."""
    for override in overrides:
        if not isinstance(override, str):
            raise UserError(
                f"an override is text, as in 'games=1000', not a {type(override).__name__};"
                " give a game as game=MyGame()"
            )
    # Wrap a plain game afresh: its settings, and so a network's input, may have changed.
    game = game.as_written if isinstance(game, BaseGame) else game
    if isinstance(game, str | PlainGame):
        game = make_game(game)
    extra = [] if folder is None else [f"hydra.run.dir={os.fspath(folder)}"]
    if game is not None:
        if not isinstance(game, BaseGame):
            raise UserError(f"{game!r:.60} is not a game; give an instance, as in game=MyGame()")
        if any(key_of(override).partition(".")[0] == "game" for override in overrides):
            raise UserError("the game is given twice; leave it out of the overrides")
        forget_if_changed(game)
        # Naming the built-in game, for a subclass of it too, applies that game's presets.
        extra.append(f"game={name_of(game) or _kind_of(game)}")
    with redirect_stdout(io.StringIO()) if quiet else nullcontext(), memory_errors():
        return run_job(compose("train", [*overrides, *extra]), game)


def as_agent(
    agent: object,
    game: Game | PlainGame | None = None,
    interface: str | None = None,
    move_seconds: float = MOVE_SECONDS,
) -> Agent:
    """Makes an `Agent` of a function, another library's agent, or any name that `agent=` takes."""
    seconds = checked_value("move_seconds", move_seconds, MoveSeconds)
    game = None if game is None else as_game(game)
    forget_if_changed(game)
    if interface := checked_value("interface", interface, str | None):
        first_game_with(interface)
    if isinstance(agent, str | os.PathLike):
        name = f"{interface}:{os.fspath(agent)}" if interface else os.fspath(agent)
        return _checked(load_consented(name, game, move_seconds=seconds))
    name = getattr(agent, "__name__", type(agent).__name__)
    source = Source(name, lambda: agent)
    ready = agent if isinstance(agent, Agent) and is_built_in_agent(agent) else None
    return _checked(playing(game, ready or adapted(source, game, interface, seconds), name))


def audit(
    agent: Agent | Function, whole: bool | None = None, best_move: bool = False
) -> Audit | ExtensiveAudit:
    """Compares an agent with perfect play in every position; a slow agent, in those it reaches."""
    if isinstance(whole, BaseGame | str):
        raise UserError("the game goes with the agent: audit(as_agent(function, game))")
    player = _checked(_agent(agent))
    player = player.held_to_best() if checked_value("best_move", best_move, bool) else player
    if is_extensive(player.game):
        return extensive_audit(player)
    return audits.audit(player, checked_value("whole", whole, bool | None))


def analyze(
    agent: Agent | Function, position: str | State | None = None
) -> analysis.Analysis | extensive_analysis.ExtensiveAnalysis:
    """Scores each move of a position, given as text or as a state. By default, the opening."""
    player = _checked(_agent(agent))
    return (extensive_analysis if is_extensive(player.game) else analysis).analyze(player, position)


def match(
    agent: BaseAgent | Function,
    opponent: BaseAgent | Function,
    games: int | None = None,
    seed: int = 0,
    opening_moves: int | None = None,
) -> Match:
    """Plays a match as `evaluate` does. The two agents take turns to move first."""
    game = next((side.game for side in (agent, opponent) if isinstance(side, BaseAgent)), None)
    agent, opponent = _agent(agent, game), _agent(opponent, game)
    if (ours := full_title(agent.game)) != (theirs := full_title(opponent.game)):
        raise UserError(
            f"the agent plays {ours} and its opponent {theirs}; give two agents for the same game"
        )
    games = checked_value("games", games, MatchGames | None)
    seed = checked_value("seed", seed, Seed)
    opening_moves = checked_value("opening_moves", opening_moves, OpeningMoves | None)
    spec, agent, opponent = spec_of(agent.game), examined(agent), examined(opponent)
    games = games or within_time_budget(spec.match_games(agent.game), agent, opponent)
    if opening_moves is None:
        return spec.match(agent, opponent, games, seed)
    if not (isinstance(agent, Agent) and isinstance(opponent, Agent)) or is_extensive(agent.game):
        raise UserError(f"opening_moves means nothing in {ours}; leave it out")
    return play_match(agent, opponent, games, seed, opening_moves)


def prove(
    agent: Agent | Function,
    seat: str = "x",
    target: str | None = None,
    max_positions: int = proof.MAX_POSITIONS,
    max_seconds: float = proof.MAX_SECONDS,
    best_move: bool = False,
) -> proof.Proof:
    """Checks that the agent, playing `seat`, gets `target` (win or draw) against every reply."""
    limits = {"max_positions": max_positions, "max_seconds": max_seconds}
    given = {"seat": seat, "target": target, "best_move": best_move} | limits
    settings = checked(proof.prove, given, supplied=["agent"])
    return proof.prove(_checked(_agent(agent)), **settings)


def pettingzoo_env(game: Game | PlainGame, render_mode: str | None = None) -> Any:
    """The game as PettingZoo's `AECEnv`."""
    require_extra("pettingzoo", "pettingzoo_env", "pettingzoo")
    from smallwits.export.pettingzoo_env import environment

    require_traits(game := as_game(game), BOARD, "pettingzoo_env", "give a board game")
    return environment(game, render_mode)


def _kind_of(game: BaseGame) -> str:
    """The option whose presets suit a user's game."""
    if isinstance(game, Game) and is_extensive(game):
        return "hidden" if game.traits.hidden else "chance"
    return empty_option("game")


def _agent(agent: object, game: Any = None) -> BaseAgent:
    """Converts an argument to an agent. A user's `Agent` gets error checks, but no time limit."""
    if not (isinstance(agent, BaseAgent) or callable(agent) or is_openspiels(agent)):
        raise UserError(f"{agent!r:.60} is not an agent; use load_agent or as_agent")
    player = agent if isinstance(agent, BaseAgent) else as_agent(agent, game)
    if isinstance(player, Agent):
        player = guarded_unless_built_in(player)
    forget_if_changed(player.game)
    return player


def _checked(agent: object) -> Agent:
    if not isinstance(agent, Agent):
        raise UserError(
            f"a {type(agent).__name__} is not an agent for a board game; use match, or audit"
            " its pegging with as_agent(policy, make_game('pegging'))"
        )
    return agent

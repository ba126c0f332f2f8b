"""The public functions that stand in for a command: see docs/python.md."""

import io
import os
from contextlib import nullcontext, redirect_stdout
from typing import Any

from smallwits.bounds import MatchGames, Seed
from smallwits.config.checks import checked, checked_value
from smallwits.config.compose import compose, empty_option
from smallwits.config.overrides import key_of
from smallwits.core.agent import Agent, BaseAgent
from smallwits.core.errors import UserError
from smallwits.core.game import BaseGame, title
from smallwits.core.match import Match
from smallwits.evaluation import proof
from smallwits.memory import memory_errors
from smallwits.registry import name_of, spec_named, spec_of
from smallwits.training.job import run_job
from smallwits.training.run import Run


def make_game(name: str, **options: Any) -> BaseGame[Any]:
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


def match(agent: BaseAgent, opponent: BaseAgent, games: int | None = None, seed: int = 0) -> Match:
    """Plays as `evaluate` does. The two take turns to open."""
    for side in (agent, opponent):
        if not isinstance(side, BaseAgent):
            raise UserError(f"{side!r:.60} is no agent; use load_agent, or subclass Agent")
    if (ours := title(agent.game)) != (theirs := title(opponent.game)):
        raise UserError(f"the agent plays {ours} and its opponent {theirs}; give two of one game")
    spec = spec_of(agent.game)
    games = checked_value("games", games, MatchGames | None) or spec.match_games(agent.game)
    return spec.match(agent, opponent, games, checked_value("seed", seed, Seed))


def prove(
    agent: Agent,
    seat: str = "x",
    target: str | None = None,
    max_positions: int = proof.MAX_POSITIONS,
    max_seconds: float = proof.MAX_SECONDS,
) -> proof.Proof:
    """Whether the agent's best move gets `target` in its seat, against every reply."""
    if not isinstance(agent, Agent):
        raise UserError(f"{agent!r:.60} is no board game's agent; use load_agent")
    limits = {"max_positions": max_positions, "max_seconds": max_seconds}
    settings = checked(proof.prove, {"seat": seat, "target": target} | limits, supplied=["agent"])
    return proof.prove(agent, **settings)

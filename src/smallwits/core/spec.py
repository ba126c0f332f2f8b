"""The one record per game: all that shared code needs to know beyond the rules."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from smallwits.core.agent import BaseAgent
from smallwits.core.diagram import Diagram
from smallwits.core.errors import UserError
from smallwits.core.game import BaseGame
from smallwits.core.match import Match
from smallwits.core.metrics import Report
from smallwits.core.solver import Solver

if TYPE_CHECKING:
    from fastapi import APIRouter


class Commands(NamedTuple):
    """Each takes the agent first. Its keyword-only parameters are the game's own config keys."""

    evaluate: Callable[..., Report]
    """Also takes the opponent, its name, the number of games and the seed."""
    analyze: Callable[..., str]
    play: Callable[..., None]
    """Also takes the seed."""
    prove: Callable[..., Report] | None = None


class Asset(NamedTuple):
    """A file that ships ready-made."""

    folder: Path
    write: Callable[[Path, str | None], None]
    """Takes the folder to write to, and `agent` if that was given."""


def _no_solver(game: BaseGame) -> Solver:
    raise UserError(f"{type(game).__name__} has no solver; choose a board game")


@dataclass(frozen=True, kw_only=True)
class GameSpec:
    """A board game starts from `games.default.SPEC`, and replaces what is particular to it."""

    game_class: type[BaseGame]
    agents: Mapping[str, Callable[[Any], BaseAgent]]
    """The built-in ones by name, each made from the game."""
    agent_labels: Mapping[str, str] = field(default_factory=dict)
    """For the browser's list, where a name alone would say too little."""
    default_agent: Callable[[Any, str], str | None] = lambda game, command: None
    """The built-in that a command uses when no agent is named and there is no run."""
    ignores_runs: Collection[str] = ()
    """The commands that use their default even if there is a run."""
    opponent: str
    """The built-in that `evaluate` plays against, unless another is named."""
    match_games: Callable[[Any], int]
    """How long that match is, unless `games` is given."""
    match: Callable[[Any, Any, int, int], Match]
    """Plays an agent against an opponent, for so many games, from a seed."""
    commands: Commands
    """How the game is evaluated, drawn and played in a terminal."""
    interfaces: Mapping[str, Callable[[Any, Any], Callable[[Any], object]]] = field(
        default_factory=dict
    )
    """By library: makes a function of a position from that library's agent and the game."""
    solver: Callable[[Any], Solver] = _no_solver
    solved_positions: Callable[[Any], Path | None] = lambda game: None
    """A file that ships, on which to measure a game that has no table."""
    warning: Callable[[Any], str | None] = lambda game: None
    """Anything about the game that would spoil training."""
    assets: Mapping[str, Asset] = field(default_factory=dict)
    """What `rebuild` can make again, by the name given to `what`."""
    boards: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """The sizes that the browser offers: each one's title, and its options."""
    diagram: Callable[[Any], Diagram] = Diagram
    """How the browser draws a board game."""
    unfit: Callable[[Any], Collection[str]] = lambda game: ()
    """The built-in agents that cannot play that size."""
    untrained: Mapping[str, str] = field(default_factory=dict)
    """Untrained opponents for the browser: each one's name, and the override that builds it."""
    routes: "Callable[[Any], APIRouter] | None" = None
    """From the browser's catalogue. Board games share routes, and need none of their own."""

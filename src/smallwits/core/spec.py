"""`GameSpec`: everything but the rules that shared code needs to know about a game."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from smallwits.core.agent import BaseAgent
from smallwits.core.diagram import Diagram
from smallwits.core.errors import UserError
from smallwits.core.game import BaseGame, State, class_name
from smallwits.core.match import Match
from smallwits.core.metrics import Report
from smallwits.core.solver import Solver

if TYPE_CHECKING:
    from fastapi import APIRouter


class Commands(NamedTuple):
    """A game's implementation of each command.

    Each function takes the agent first. Its keyword-only parameters are config keys.
    """

    evaluate: Callable[..., Report]
    """After the agent, it takes the opponent, the opponent's name, the number of games and a seed.
    """
    analyze: Callable[..., str]
    play: Callable[..., None]
    """After the agent, it takes a seed."""
    league: Callable[..., Any]
    """It takes a `League` in place of the agent, and gives the `Referee` for it."""
    prove: Callable[..., Report] | None = None


class Asset(NamedTuple):
    """A data file that ships with the package, and that `rebuild` can make again."""

    folder: Path
    write: Callable[[Path, str | None], None]
    """Writes the file. It takes the output folder, and the value of the `agent` key or None."""


class Large(NamedTuple):
    """What a game with hidden information brings, if it is too large to walk."""

    form: Callable[[Any], Any]
    """Builds its `LargeForm`."""
    masked: Callable[[Any, State], State]
    """For each state, one that looks the same to its mover, and gives nothing else away."""


def _no_solver(game: BaseGame) -> Solver:
    raise UserError(f"{class_name(game)} has no solver; choose a board game")


@dataclass(frozen=True, kw_only=True)
class GameSpec:
    """A game's agents, solver and commands. Board games start from `games.default.SPEC`."""

    game_class: type[BaseGame]
    agents: Mapping[str, Callable[[Any], BaseAgent]]
    """Maps each built-in agent's name to a function that builds it from the game."""
    agent_labels: Mapping[str, str] = field(default_factory=dict)
    """What the browser calls each agent, in words that a child could pick from."""
    default_agent: Callable[[Any, str], str | None] = lambda game, command: None
    """Names the built-in agent that a command uses if none is given and there is no run."""
    ignores_runs: Collection[str] = ()
    """The commands that use `default_agent` even if there is a trained run."""
    opponent: str
    """The built-in agent that `evaluate` plays against by default."""
    match_games: Callable[[Any], int]
    """The default number of games in that match."""
    match: Callable[[Any, Any, int, int], Match]
    """Plays a match. It takes the agent, the opponent, the number of games and a seed."""
    commands: Commands
    """The functions behind `evaluate`, `analyze`, `play`, `league` and `prove`."""
    interfaces: Mapping[str, Callable[[Any, Any], Callable[[Any], object]]] = field(
        default_factory=dict
    )
    """An adapter for each other library's agents: (agent, game) -> function of a `Position`."""
    solver: Callable[[Any], Solver] = _no_solver
    solved_positions: Callable[[Any], Path | None] = lambda game: None
    """A shipped file of solved positions, to test agents in a game too large to solve whole."""
    large: Large | None = None
    adopt: Callable[[Any, Any], Any] = lambda agent, game: agent
    """Makes an agent of a related game into one of this game. Any other is returned as it is."""
    caveat: str = ""
    """What the game leaves out of a real one. Its audits say so."""
    warning: Callable[[Any], str | None] = lambda game: None
    """Describes a flaw in the game's rules that would spoil training, if there is one."""
    assets: Mapping[str, Asset] = field(default_factory=dict)
    """The files that `rebuild` can make, by the value of its `what` key."""
    boards: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """The board sizes that the browser offers: the game's options, by the title shown."""
    diagram: Callable[[Any], Diagram] = Diagram
    """How the browser draws a board game."""
    unfit: Callable[[Any], Collection[str]] = lambda game: ()
    """Names the built-in agents that cannot play the game at its given size."""
    untrained: Mapping[str, str] = field(default_factory=dict)
    """Untrained opponents for the browser: by name, the config override that builds each."""
    if_extensive: "GameSpec | None" = None
    """Replaces this spec for a game that turns out not to be a board game."""
    routes: "Callable[[Any], APIRouter] | None" = None
    """Builds the game's own HTTP routes from the browser's catalogue. Board games need none."""

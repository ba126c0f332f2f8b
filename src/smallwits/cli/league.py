"""`league`: audits many agents, plays each against every other, and rates them."""

import shlex
from contextlib import suppress
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

import torch

from smallwits.cli.agent_settings import checked_game_keys, split_game_keys
from smallwits.config.build import build_game, foreign_modules
from smallwits.config.checks import checked
from smallwits.config.compose import Job
from smallwits.config.game_part import full_title
from smallwits.core.bounds import MatchGames, MoveSeconds, Seed
from smallwits.core.errors import UserError
from smallwits.core.game import BaseGame
from smallwits.core.registry import DEFAULT_GAME, spec_named, spec_of
from smallwits.core.run_files import short_path
from smallwits.league.entrants import Entrant, find_entrants
from smallwits.league.round_robin import League
from smallwits.outside.code import source_of
from smallwits.outside.names import Code
from smallwits.training.signals import interrupt_on_stop


@dataclass
class LeagueSettings:
    agents: str | list[str] | None
    entry: str | None
    adapter: str | None
    games: MatchGames | None
    move_seconds: MoveSeconds
    seed: Seed
    trust: list[str]
    game_keys: dict[str, object]


def job(job: Job) -> None:
    settings = LeagueSettings(**checked(LeagueSettings, split_game_keys(job, LeagueSettings)))
    if not settings.agents:
        raise UserError("name the agents, as in agents=FOLDER or agents=[RUN,minimax,bot.py:move]")
    torch.set_num_threads(1)  # Each core gets a process.
    agents = [settings.agents] if isinstance(settings.agents, str) else settings.agents
    entrants, part = find_entrants(agents, settings.entry, settings.adapter), job.values.get("game")
    trust = [*settings.trust, *foreign_modules(filter(None, [part]))]
    game = build_game(part, trust) if part else _game_of(entrants, trust)
    _check_names(entrants, game, trust)
    if len(entrants) < 2:
        raise UserError(f"a league needs two agents, and agents= names {len(entrants)}; add some")
    command, folder = spec_of(game).commands.league, short_path(job.folder)
    keys = checked_game_keys(command, settings.game_keys, game)
    league = League(
        game, entrants, trust, settings.move_seconds, settings.games, settings.seed, folder
    )
    print(f"A league of {len(entrants)} agents in {full_title(game)}", flush=True)
    interrupt_on_stop()
    try:
        standings = league.run(command(league, **keys))
    except KeyboardInterrupt:
        print(
            f"\nStopped. To go on, repeat the command with {shlex.quote(f'hydra.run.dir={folder}')}"
        )
        raise
    print(f"\n{standings}")
    if settings.entry and all(it.faults for it in standings.rows):
        print(f"\nAll have faults. If {settings.entry} does not take a position, give an adapter=.")
    print(f"\nSaved in {folder}. Open {folder / 'index.html'}")


def _game_of(entrants: list[Entrant], trust: list[str]) -> BaseGame:
    """The game of the first run, or else of the first built-in agent that only one game has."""
    ours = sorted((it for it in entrants if not it.is_outside), key=lambda it: not it.files())
    default = spec_named(DEFAULT_GAME)
    for entrant in ours:
        if entrant.agent not in default.agents:
            with suppress(UserError):  # It is refused, or listed with its fault, later on.
                return entrant.load(None, trust).game
    return default.game_class()


def _check_names(entrants: list[Entrant], game: BaseGame, trust: list[str]) -> None:
    """Refuses a mistyped name at once. Only an agent that exists can have a fault."""
    for entrant in entrants:
        if entrant.is_typed and not (entrant.is_outside or entrant.files()):
            folders = [path.name for path in Path.cwd().iterdir() if path.is_dir()]
            close = get_close_matches(entrant.agent, folders, n=1, cutoff=0.8)
            if close and entrant.agent not in spec_of(game).agents:
                raise UserError(f"there is no folder {entrant.agent}; did you mean {close[0]}?")
            entrant.load(game, trust)
        for code in map(Code.named, (entrant.is_typed and entrant.agent, entrant.adapter)):
            if code and code.route != "exec":
                source_of(entrant.name, code.source, code.name)

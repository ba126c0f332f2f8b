"""Agents by name: a run folder, or a built-in."""

import os
import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import TypeAlias, overload

import torch

from smallwits import compat
from smallwits.config.build import locate
from smallwits.config.run_config import Part
from smallwits.core.agent import Agent, BaseAgent
from smallwits.core.errors import UserError, one_of
from smallwits.core.game import AgentT, BaseGame, title
from smallwits.registry import GAMES, spec_named, spec_of
from smallwits.run_files import CHECKPOINT
from smallwits.training.run import Run

Name: TypeAlias = str | os.PathLike[str] | Run


@overload
def load_agent(agent: Name, game: BaseGame[AgentT], *, trust: Collection[str] = ()) -> AgentT: ...
@overload
def load_agent(agent: Name, game: None = None, *, trust: Collection[str] = ()) -> Agent: ...
def load_agent(
    agent: Name, game: BaseGame[AgentT] | None = None, *, trust: Collection[str] = ()
) -> AgentT | BaseAgent:
    """The agent in a run folder, a built-in one by name, or your own as `module:Class`.

    `game` is the game that it must play; without it, `random` plays tic-tac-toe. `trust` names
    your own modules whose classes may be loaded: a run folder alone never runs code.
    """
    if not isinstance(game, BaseGame | None):
        raise UserError(f"{game!r:.60} is no game; give one, as in make_game('tictactoe')")
    trust = [trust] if isinstance(trust, str) else trust
    agent = agent.folder if isinstance(agent, Run) else agent
    path, built_in = Path(str(agent)).expanduser(), list[str]()
    for spec in [spec_of(game)] if game else map(spec_named, GAMES):
        if isinstance(agent, str) and agent in spec.agents:
            return spec.agents[agent](game or spec.game_class())
        built_in += spec.agents
        if (path / CHECKPOINT).exists() and agent not in compat.AGENT_NAMES:
            break  # It is a run, so the other games need not be imported.
    if own_agent_module(str(agent)):
        loaded = _own_agent(str(agent), trust)
    elif path.exists():
        with torch.random.fork_rng(devices=[]):  # Building a learner seeds it.
            loaded = Run.at(agent).learner(trust, game).agent()
    else:
        names = one_of(dict.fromkeys(built_in))
        raise UserError(f"there is no agent {agent}; name a run's folder, {names}")
    if game is not None and title(loaded.game) != title(game):
        plays, wanted = title(loaded.game), title(game)
        raise UserError(f"{agent} plays {plays}, not {wanted}; name an agent for {wanted}")
    return loaded


def _own_agent(name: str, trust: Collection[str]) -> BaseAgent:
    cls = locate("agent", {"_target_": name.replace(":", ".")}, trust)
    try:
        agent = cls()
    except TypeError as error:
        raise UserError(f"{name} must be complete, and take no arguments: {error}") from error
    if not hasattr(agent, "game"):
        raise UserError(f"{name} does not say what it plays; give it a `game` attribute")
    return agent


def own_agent_module(agent: str) -> str | None:
    found = re.fullmatch(r"([\w.]+):\w+", agent)
    return found[1] if found and not Path(agent).exists() else None


def newest_run(root: Path, name: str | None, game: Part | None) -> Run | None:
    """The run under `root` that was saved last, of that game and size if one is named."""
    for path in sorted(root.rglob(CHECKPOINT), key=lambda path: -path.stat().st_mtime):
        run = Run(path.parent)
        with suppress(UserError):
            config = run.load().config
            if not name or config.plays(name, game or {}):
                return run
    return None

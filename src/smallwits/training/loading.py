"""Agents by name: a run folder, or a built-in."""

import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Any

import torch

from smallwits.agents.builtin import BUILT_IN
from smallwits.errors import UserError, one_of
from smallwits.games import TicTacToe
from smallwits.training.run import CHECKPOINT, Run


def load_agent(
    agent: str | os.PathLike[str], game: Any = None, *, trust: Collection[str] = ()
) -> Any:
    """The agent in a run folder, or a built-in one by name.

    `game` is the game that it must play; a built-in plays tic-tac-toe without it. `trust` names
    your own modules whose classes the run may load: a run folder alone never runs code.
    """
    if isinstance(agent, str) and agent in BUILT_IN:
        return BUILT_IN[agent](game or TicTacToe())
    if not Path(agent).expanduser().exists():
        raise UserError(f"there is no agent {agent}; name a run's folder, {one_of(BUILT_IN)}")
    with torch.random.fork_rng(devices=[]):  # Building a learner seeds it.
        loaded = Run.at(agent).learner([trust] if isinstance(trust, str) else trust).agent()
    if game is not None and type(loaded.game) is not type(game):
        plays, wanted = type(loaded.game).__name__, type(game).__name__
        raise UserError(f"{agent} plays {plays}, not {wanted}; name a {wanted} agent")
    return loaded


def newest_run(root: Path, game: str | None) -> Run | None:
    """The run under `root` that was saved last, of the named game if there is one."""
    for path in sorted(root.rglob(CHECKPOINT), key=lambda path: -path.stat().st_mtime):
        run = Run(path.parent)
        with suppress(UserError):
            if game in (run.load().recipe.choices.get("game"), None):
                return run
    return None

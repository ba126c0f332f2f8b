"""Agents by name: a run folder, or a built-in."""

import os
import re
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import torch

from smallwits import shipped
from smallwits.agents import builtin
from smallwits.cribbage import Cribbage, Policy
from smallwits.cribbage import builtin as cribbage_builtin
from smallwits.errors import UserError, one_of
from smallwits.games import ConnectFour, Game, TicTacToe
from smallwits.run_files import CHECKPOINT
from smallwits.training.assembly import locate
from smallwits.training.run import Run


class Family(NamedTuple):
    """A kind of game, and the agents that come with it."""

    kind: type
    usual_game: Any
    built_in: Mapping[str, Callable[[Any], Any]]
    baseline: str
    """The opponent, unless another is named."""


CONNECT4_AGENTS = {name: builtin.BUILT_IN[name] for name in ("random", "minimax")} | {
    "connect4_pretrained": lambda game: load_agent(shipped.CONNECT4_PRETRAINED, game)
}
FAMILIES = (
    Family(Game, TicTacToe(), builtin.BUILT_IN, "random"),
    Family(ConnectFour, ConnectFour(), CONNECT4_AGENTS, "random"),
    Family(Cribbage, Policy.game, cribbage_builtin.BUILT_IN, "greedy"),
)


def family_of(game: Any) -> Family:
    """The narrowest."""
    return next(family for family in reversed(FAMILIES) if isinstance(game, family.kind))


def load_agent(
    agent: str | os.PathLike[str], game: Any = None, *, trust: Collection[str] = ()
) -> Any:
    """The agent in a run folder, a built-in one by name, or a cribbage policy as `module:Class`.

    `game` is the game that it must play; without it, `random` plays tic-tac-toe. `trust` names
    your own modules whose classes may be loaded: a run folder alone never runs code.
    """
    trust = [trust] if isinstance(trust, str) else trust
    families = FAMILIES if game is None else (family_of(game),)
    for family in families:
        if isinstance(agent, str) and agent in family.built_in:
            return family.built_in[agent](game or family.usual_game)
    if own_policy_module(str(agent)):
        cls = locate("policy", {"_target_": str(agent).replace(":", ".")}, trust)
        try:
            loaded = cls()
        except TypeError as error:
            raise UserError(f"{agent} needs keep and peg, and no arguments: {error}") from error
    elif Path(str(agent)).expanduser().exists():
        with torch.random.fork_rng(devices=[]):  # Building a learner seeds it.
            loaded = Run.at(agent).learner(trust).agent()
    else:
        names = dict.fromkeys(name for family in families for name in family.built_in)
        raise UserError(f"there is no agent {agent}; name a run's folder, {one_of(names)}")
    if game is not None and _title(loaded.game) != _title(game):
        plays, wanted = _title(loaded.game), _title(game)
        raise UserError(f"{agent} plays {plays}, not {wanted}; name an agent for {wanted}")
    return loaded


def own_policy_module(agent: str) -> str | None:
    found = re.fullmatch(r"([\w.]+):\w+", agent)
    return found[1] if found and not Path(agent).exists() else None


def _title(game: Any) -> str:
    """With any plain settings, since they make another game of the same class."""
    settings = [f"{k}={v}" for k, v in vars(game).items() if isinstance(v, int | float | str)]
    return " ".join([type(game).__name__, *settings])


def newest_run(root: Path, game: str | None) -> Run | None:
    """The run under `root` that was saved last, of the named game if there is one."""
    for path in sorted(root.rglob(CHECKPOINT), key=lambda path: -path.stat().st_mtime):
        run = Run(path.parent)
        with suppress(UserError):
            if game in (run.load().recipe.choices.get("game"), None):
                return run
    return None

"""Loads an agent by its name: a run folder, a built-in, an ONNX file or the user's own code."""

import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeAlias, overload

from smallwits.agents.baselines import BASELINES
from smallwits.config.game_part import full_title
from smallwits.config.run_config import Part
from smallwits.core.agent import Agent, BaseAgent
from smallwits.core.errors import UserError, one_of
from smallwits.core.game import BaseGame, Game, require_traits, title
from smallwits.core.origin import is_built_in
from smallwits.core.registry import GAMES, spec_named, spec_of
from smallwits.core.run_files import CHECKPOINT
from smallwits.core.traits import BOARD
from smallwits.outside.adapt import guarded
from smallwits.outside.faults import MOVE_SECONDS
from smallwits.outside.names import Code, is_onnx, open_onnx, run_adapted, run_code
from smallwits.plain.game import batched
from smallwits.solvers.extensive.large import has_large_form
from smallwits.solvers.stale import forget_if_changed
from smallwits.training.run import Run

OUTPUTS = Path("outputs")
WEIGHT_SUFFIXES = (
    ".pt",
    ".pth",
    ".ckpt",
    ".safetensors",
    ".pkl",
    ".joblib",
    ".h5",
    ".keras",
    ".npz",
    ".zip",
)
Name: TypeAlias = str | os.PathLike[str] | Run


@overload
def load_agent(agent: Name, game: Game | None = None, *, trust: Collection[str] = ()) -> Agent: ...
@overload
def load_agent(agent: Name, game: BaseGame, *, trust: Collection[str] = ()) -> Any: ...
def load_agent(agent: Name, game: BaseGame | None = None, *, trust: Collection[str] = ()) -> Any:
    """The agent in a run folder or an ONNX file, a built-in by name, or your own as `module:name`.

    `game` is the game that it must play; without it, `random` plays tic-tac-toe. `trust` names
    your own modules whose code may be run: a name or a run folder alone never runs any.
    """
    forget_if_changed(game := batched(game))
    return load(agent, game, [trust] if isinstance(trust, str) else trust)


def load_consented(
    agent: str,
    game: BaseGame | None,
    trust: Collection[str] = (),
    move_seconds: float = MOVE_SECONDS,
    encoding: Part | None = None,
    adapter: str | None = None,
) -> BaseAgent:
    """Like `load`, but trusts any code that `agent` or `adapter` names, as the user typed it."""
    if wrap := Code.named(adapter):
        return playing(game, run_adapted(agent, wrap, game, move_seconds), agent)
    if not (code := Code.named(agent)):
        return load(agent, game, trust, move_seconds, encoding)
    return load(agent, game, [code.source], move_seconds)


def load(
    agent: Name,
    game: BaseGame | None,
    trust: Collection[str],
    move_seconds: float = MOVE_SECONDS,
    encoding: Part | None = None,
) -> BaseAgent:
    if not isinstance(game, BaseGame | None):
        raise UserError(f"{game!r:.60} is not a game; give one, as in make_game('tictactoe')")
    if isinstance(agent, Run):
        agent = agent.folder if agent.step is None else agent.checkpoint_path
    if code := Code.named(agent):
        if code.source not in trust:
            raise UserError(
                f"{agent} is code that is not part of smallwits;"
                f" if you trust it, pass trust=[{code.source!r}], or use smallwits.as_agent"
            )
        loaded = run_code(code, str(agent), game, move_seconds)
    elif is_onnx(agent):
        loaded = open_onnx(Path(agent).expanduser(), game, encoding, trust, move_seconds)
    else:
        loaded = _run_or_built_in(agent, game, trust)
    return playing(game, loaded, agent)


def playing(game: BaseGame | None, agent: BaseAgent, name: object) -> BaseAgent:
    """The agent as a player of that game, if one is given. Refuses one that cannot play it."""
    if game is None:
        return agent
    if (adopted := spec_of(game).adopt(agent, game)) is not agent:
        assert isinstance(adopted, Agent)
        agent = adopted if is_built_in(agent) else guarded(adopted, str(name), None)
    if (plays := full_title(agent.game)) != (wanted := full_title(game)):
        raise UserError(f"{name} plays {plays}, not {wanted}; name an agent for {wanted}")
    return agent


def _run_or_built_in(
    agent: str | os.PathLike[str], game: BaseGame | None, trust: Collection[str]
) -> BaseAgent:
    path, built_in = Run.named(str(agent)).folder, list[str]()
    for spec in [spec_of(game)] if game else map(spec_named, GAMES):
        if isinstance(agent, str) and agent in spec.agents:
            return spec.agents[agent](game or batched(spec.game_class()))
        built_in += spec.agents
        if (path / CHECKPOINT).exists():
            break  # It is a run, so the other games need not be imported.
    if path.suffix.lower() == ".py" and not path.is_dir():
        raise UserError(f"say what to take from {agent}, as in {agent}:NAME or kaggle:{agent}")
    if path.is_file() and path.suffix.lower() in WEIGHT_SUFFIXES:
        raise UserError(
            f"{agent} holds weights, but not how to play with them; in a file bot.py, load your"
            " module and write a function act(position) that gives its move, and then name"
            " agent=bot.py:act (docs/your_agent.md has an example)"
        )
    if path.is_file():
        raise UserError(
            f"{agent} is not a run's folder; name a program as exec:{agent}, or give a model of"
            " another library as ONNX or through a function (docs/your_agent.md)"
        )
    if not path.exists():
        if isinstance(game, Game) and agent == "perfect" and has_large_form(game):
            raise UserError(
                f"{title(game)} is too large to come solved; train it with learner=cfr, and name"
                " that run"
            )
        if game and agent in BASELINES:
            require_traits(game, BOARD, f"the search of {agent}", f"choose {one_of(built_in)}")
        if (OUTPUTS / path / CHECKPOINT).exists():
            raise UserError(f"there is no agent {agent}; did you mean {OUTPUTS / path}?")
        names = one_of(dict.fromkeys(built_in))
        raise UserError(f"there is no agent {agent}; name a run's folder, {names}")
    return Run.at(agent).learner(trust, game).agent()


def newest_run(root: Path, name: str | None, game: Part | None) -> Run | None:
    """The run under `root` that was saved last, of that game and size if one is named."""
    for path in sorted(root.rglob(CHECKPOINT), key=lambda path: -path.stat().st_mtime):
        run = Run(path.parent)
        with suppress(UserError):
            config = run.load().config
            if not name or config.plays(name, game or {}):
                return run
    return None

"""Builds a config's parts (game, model, learner, ...), and refuses incompatible ones.

A part's constructor says what it needs: a parameter named after a config group gets that part, and
its annotation says which kinds fit. So a user's classes need no registration.
"""

import importlib
import sys
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin

import torch
from torch import nn
from torch.optim import Optimizer

from smallwits.config.checks import checked, parameters
from smallwits.config.game_part import UNSTORED
from smallwits.config.run_config import GROUPS, Part, RunConfig
from smallwits.core.agent import Agent, BaseAgent
from smallwits.core.encoding import BaseEncoding, Encoding
from smallwits.core.errors import UserError
from smallwits.core.evaluator import Evaluator
from smallwits.core.game import BaseGame, Game, require_traits, title
from smallwits.core.learner import Learner
from smallwits.core.plain_game import PlainGame
from smallwits.data.data_set import DataSet
from smallwits.models import Matchboxes, NearestNeighbours, Table
from smallwits.optim.schedules import Schedule
from smallwits.plain.game import BatchedGame, batched
from smallwits.runtime.devices import check_device
from smallwits.runtime.seeds import derive_seed

KINDS: dict[str, tuple[type, ...]] = {
    "game": (Game, BaseGame),
    "model": (nn.Module, Matchboxes, NearestNeighbours, Table),
    "learner": (Learner,),
    "encoding": (Encoding, BaseEncoding),
    "optimizer": (Optimizer,),
    "scheduler": (Schedule,),
    "data": (DataSet,),
    "player": (Agent, BaseAgent),
    "evaluator": (Evaluator,),
}
"""The base classes that each group's `_target_` may have. An error suggests the first."""
FACTORIES: dict[type, int] = {nn.Module: 2, Optimizer: 1, BaseAgent: 1}
"""The classes that the learner receives as factories, and how many arguments each factory takes.

For example it calls `model(inputs, outputs)` and `optimizer(parameters)`.
"""
ALWAYS_USED = ("game", "learner", "evaluator")
SHARED_KEYS = ("seed", "device", "compiled", "folds", "folds_by")
"""Top-level config keys, passed to any constructor that has a parameter of the same name."""
BUDGET = "run_budget"
"""A parameter of this name gets `games` or `epochs`, whichever the learner counts."""


class IncompatibleConfigError(UserError):
    """The options chosen in two config groups, such as a model and a learner, are incompatible."""

    def __init__(self, message: str, group: str, other: str) -> None:
        super().__init__(message)
        self.groups = group, other


@dataclass(frozen=True)
class Parts:
    game: BaseGame
    learner: Learner[Any]
    scheduler: Schedule | None
    build_evaluator: Callable[[], Evaluator[Any]]
    groups: list[str]
    """The config groups whose parts the run uses."""

    @property
    def evaluator(self) -> Evaluator[Any]:
        """Built only on demand, so that a run opens even if its evaluator's files are gone."""
        return self.build_evaluator()


def build(config: RunConfig, trust: Collection[str] = (), game: BaseGame | None = None) -> Parts:
    """Builds the game and the learner, and whatever parts their constructors ask for.

    `trust` names the modules outside smallwits whose classes may be loaded. `game` is the
    config's game, if the caller already has it as an object.
    """
    classes = used_classes(config, classes_of(config, trust, game))
    game = build_game(config.game, trust) if game is None else game
    _check_traits(config, classes["learner"], game)
    _check_fit(config, classes)
    check_device(config.device)
    if config.folds and "folds" not in parameters(classes["learner"]):
        raise UserError(
            f"{config.name('learner')} has no data set to cross-validate; leave folds out"
        )
    # `torch.manual_seed` would reseed the caller's GPUs even to load a run on the CPU.
    seed_all = torch.default_generator.manual_seed if config.device == "cpu" else torch.manual_seed
    seed_all(derive_seed(config.seed))
    built: dict[str, Any] = {key: getattr(config, key) for key in SHARED_KEYS}
    built[BUDGET] = getattr(config, classes["learner"].unit)  # type: ignore[attr-defined]
    built["game"] = game

    def get(group: str) -> Any:
        if group not in built and group in classes:
            built[group] = _build(group, classes[group], config.parts()[group], get)
        return built.get(group)

    return Parts(game, get("learner"), get("scheduler"), partial(get, "evaluator"), list(classes))


def classes_of(
    config: RunConfig, trust: Collection[str], game: BaseGame | None = None
) -> dict[str, type]:
    classes = {
        group: type(game) if group == "game" and game is not None else locate(group, part, trust)
        for group, part in config.parts().items()
    }
    return classes | ({"game": BatchedGame} if issubclass(classes["game"], PlainGame) else {})


def used_classes(config: RunConfig, classes: dict[str, type]) -> dict[str, type]:
    """Leaves out the parts that the learner does not ask for.

    A part that the user named stays in, so that `_check_fit` refuses it.
    """
    asked = set(parameters(classes["learner"]))
    if not issubclass(classes.get("model", nn.Module), nn.Module):
        asked -= {"optimizer", "scheduler"}  # Such a model has no weights.
    kept = {*ALWAYS_USED, *asked, *(key.partition(".")[0] for key in config.typed)}
    return {group: cls for group, cls in classes.items() if group in kept}


def build_game(part: Part, trust: Collection[str] = ()) -> BaseGame:
    if UNSTORED in str(part):
        raise UserError(
            f"not every argument of the game {part['_target_']} could be stored with its run;"
            " in Python, pass the same game: load_agent(folder, game)"
        )
    return batched(_build("game", locate("game", part, trust), part, lambda name: None))


def build_encoding(part: Part, game: Game, trust: Collection[str] = ()) -> Encoding:
    cls = locate("encoding", part, trust)
    if not (issubclass(cls, Encoding) and fits(cls, "game", type(game))):
        raise UserError(f"that encoding does not fit {title(game)}; choose signed or onehot")
    return _build("encoding", cls, part, {"game": game}.get)


def foreign_modules(parts: Iterable[Part]) -> set[str]:
    """The modules that the parts name, other than smallwits' own and torch.optim."""
    modules = {str(part.get("_target_")).rpartition(".")[0] for part in parts} - {"torch.optim"}
    return {module for module in modules if module.partition(".")[0] != "smallwits"}


def locate(group: str, part: Part, trust: Collection[str]) -> type:
    """Imports the class in `_target_`. A module outside smallwits must be listed in `trust`.

    A run folder may come from a stranger, and importing a module runs its code.
    """
    target = str(part.get("_target_"))
    module, _, name = target.rpartition(".")
    if module == "__main__" and not hasattr(sys.modules[module], name):
        raise UserError(
            f"the {group} {name} was defined in a script or a notebook, and opens only there;"
            " to use it elsewhere, move the class into a module, and train again"
        )
    if foreign_modules([part]):
        if module not in trust:
            raise UserError(
                f"the {group} is {target}, which is not part of smallwits;"
                f" if you trust that code, add trust=[{module}]"
            )
        if str(Path.cwd()) not in sys.path:  # An installed command does not look here.
            sys.path.append(str(Path.cwd()))
    try:
        cls = getattr(importlib.import_module(module), name)
    except (ImportError, AttributeError, TypeError, ValueError) as error:
        raise UserError(f"cannot load the {group} {target} ({error}); check its _target_") from None
    if not (isinstance(cls, type) and issubclass(cls, KINDS[group])):
        raise UserError(
            f"{target} is not a kind of {group}; name a subclass of {KINDS[group][0].__name__}"
        )
    if missing := sorted(getattr(cls, "__abstractmethods__", ())):
        raise UserError(f"{target} is not complete; define {', '.join(missing)}")
    return cls


def fits(cls: type, group: str, offered: type | None) -> bool:
    """Whether the constructor of `cls` accepts an `offered` (or None) as its parameter `group`."""
    needs = parameters(cls)
    if group not in needs:
        # A part that the learner would ignore is a user's mistake.
        return offered is None or not issubclass(cls, Learner) or group in ALWAYS_USED
    return issubclass(offered or NoneType, _accepted(needs[group]))


def _accepted(hint: Any) -> tuple[type, ...]:
    """The classes that an annotation allows. For a factory, those that it may return."""
    if get_origin(hint) in (Union, UnionType):
        return tuple(kind for option in get_args(hint) for kind in _accepted(option))
    if get_origin(hint) is Callable:
        return _accepted(get_args(hint)[1])
    return (object,) if hint is Any else (get_origin(hint) or hint,)


def _check_fit(config: RunConfig, classes: dict[str, type]) -> None:
    for group in GROUPS:
        for user, cls in classes.items():
            if user != group and not fits(cls, group, classes.get(group)):
                raise IncompatibleConfigError(
                    f"{config.name(group)} does not fit {config.name(user)}", group, user
                )


def _check_traits(config: RunConfig, learner: Any, game: BaseGame) -> None:
    hides = isinstance(game, Game) and game.traits.hidden
    best = "cfr, mirror_descent" if hides else "td"
    fix = f"choose learner={best}, ppo, reinforce, dqn, q_learning or sarsa"
    require_traits(game, learner.allowed_traits, config.name("learner"), fix)


def _build(group: str, cls: type, part: Part, get: Callable[[str], Any]) -> Any:
    """Builds one part, or its factory. `get` gives the other parts that its constructor takes."""
    names = list(parameters(cls))
    leading = [] if group == "learner" else names[: _factory_arguments(cls)]
    reserved = {*GROUPS, *SHARED_KEYS, BUDGET} - (part.keys() if group == "game" else set())
    needs = {name: get(name) for name in names if name in reserved}
    options = {key: value for key, value in part.items() if key != "_target_"}
    make = partial(
        _construct, group, cls, **needs, **checked(cls, options, f"{group}.", [*needs, *leading])
    )
    return make if leading else make()


def _factory_arguments(cls: type) -> int:
    return sum(count for kind, count in FACTORIES.items() if issubclass(cls, kind))


def _construct(group: str, cls: type, /, *args: Any, **kwargs: Any) -> Any:
    try:
        return cls(*args, **kwargs)
    except UserError:
        raise
    except ValueError as error:  # PyTorch's optimizers check their own ranges.
        raise UserError(f"{error}; change that {group} setting") from error

"""The sequence form of a game that is too large to walk, and that brings its own gradient."""

from abc import abstractmethod
from functools import cached_property, lru_cache

import numpy as np
import torch
from torch import Tensor

from smallwits.core.game import Game, State
from smallwits.core.registry import built_in_name, spec_of
from smallwits.core.spec import Large
from smallwits.solvers.cache_keys import rules_key, shared_instance
from smallwits.solvers.extensive.graph import Numbers
from smallwits.solvers.extensive.sequence_form import SequenceForm
from smallwits.solvers.extensive.walk import graph_if_any

SIGNED_STATES = 1000


class LargeForm(SequenceForm):
    """It may leave out the information states that have only one move."""

    game: Game
    precision = np.float32

    @abstractmethod
    def examples(self, sign: int, numbers: Numbers) -> State:
        """One state of each of these information states, and always the same."""

    @property
    def only_wins(self) -> SequenceForm | None:
        """The same game, but each player gets 1 for a win and otherwise 0. None with pay-offs."""
        return None

    @cached_property
    def signature(self) -> Tensor:
        spread = {
            sign: np.linspace(0, len(own.parents) - 1, SIGNED_STATES, dtype=np.int32)
            for sign, own in self.treeplexes.items()
        }
        return torch.cat([self.game.observe(self.examples(*it)) for it in spread.items()])


def has_large_form(game: Game) -> bool:
    """A subclass has none, nor an object that was given code of its own: their rules may differ."""
    return bool(built_in_name(game) and spec_of(game).large and rules_key(game))


def large_form_of(game: Game) -> LargeForm | None:
    return _built_once(shared_instance(game)) if has_large_form(game) else None


@lru_cache(maxsize=2)
def _built_once(game: Game) -> LargeForm:
    return _methods(game).form(game)


def _methods(game: Game) -> Large:
    large = spec_of(game).large
    assert large
    return large


def masked(game: Game, state: State) -> State:
    """Replaces what the mover cannot see by a fixed example, if the game has exact figures."""
    if has_large_form(game):
        return _methods(game).masked(game, state)
    graph = graph_if_any(game) if game.traits.hidden else None
    return graph.masked(state) if graph else state

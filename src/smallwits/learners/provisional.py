"""Learning from part of a round, which is undone when training goes on.

A budget or an audit may cut a round short. The agent should know the games played so far, and yet
the later weights must not depend on where the cut fell.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from typing import Any, Protocol

import torch


class Stateful(Protocol):
    def state_dict(self) -> dict[str, Any]: ...

    def load_state_dict(self, state: dict[str, Any]) -> None: ...


class Provisional:
    """Keeps the state that `owner` had before it learned provisionally."""

    def __init__(self, owner: Stateful) -> None:
        self.owner = owner
        self.before: dict[str, Any] | None = None

    @contextmanager
    def learning(self) -> Iterator[None]:
        """What is learned inside lasts until `undo`."""
        self.before = deepcopy(self.owner.state_dict())
        with torch.random.fork_rng(devices=[]):  # Dropout draws from PyTorch's global generator.
            yield

    def undo(self) -> None:
        if self.before is not None:
            self.owner.load_state_dict(self.before)
            self.before = None

    def state_dict(self) -> dict[str, Any]:
        return {} if self.before is None else {"before_provisional": self.before}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        """Call it before loading the rest of `state`, since it changes the owner."""
        before = state.get("before_provisional")
        if before is not None:
            self.owner.load_state_dict(before)  # Finds a damaged copy now, and not in training.
        self.before = before

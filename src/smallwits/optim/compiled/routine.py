"""A compiled routine stands in for PyTorch's update, but only while it is seen to give the same.

Nothing lists what a researcher may have changed. Both versions of an update are tried from the same
weights, compared, and undone.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from math import isclose
from typing import NamedTuple, TypeAlias

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

Floats: TypeAlias = NDArray[np.float32]
Update: TypeAlias = Callable[[], float]
"""Changes the weights, and returns the loss."""

LOSS_TOLERANCE, UPDATE_TOLERANCE = 1e-4, 1e-2
"""How far apart, relative to their size, two losses or two changes to a tensor may be."""
ROUNDING = 3e-7
"""A few times float32's precision. Differences this small are always allowed."""


class UnsupportedError(Exception):
    """The routine does not implement this network, optimizer or loss. The message says which."""


class Agreement(NamedTuple):
    loss: bool
    update: bool


class Routine(ABC):
    tensor_starts: NDArray[np.int64]
    """Where each of the network's parameters starts, along the last axis of `read`."""

    @abstractmethod
    def fits(self, features: Tensor, targets: Tensor) -> bool:
        """Whether the rows have the type and shape that the kernel expects. It checks no bounds."""

    @abstractmethod
    def update(self, features: Tensor, targets: Tensor, batch_size: int, updates: int) -> float:
        """Make so many updates, cycling through the batches. Returns the loss summed over rows."""

    @abstractmethod
    def read(self, features: Tensor) -> Floats:
        """[kinds, weights]: a copy of the weights that these rows use, and of their moments."""

    @abstractmethod
    def write(self, features: Tensor, values: Floats) -> None:
        """Put back what `read` gave."""

    @contextmanager
    def undone(self, features: Tensor) -> Iterator[None]:
        """An update on these rows that is made inside this block lasts only until its end."""
        before = self.read(features)
        with torch.random.fork_rng(devices=[]):  # An edited model may have dropout.
            yield
        self.write(features, before)

    def compare(self, features: Tensor, by_pytorch: Update, by_routine: Update) -> Agreement:
        """Try both updates on rows with these features, and put the weights back after each."""
        before = self.read(features)
        with self.undone(features):
            expected_loss, expected = by_pytorch(), self.read(features)
        with self.undone(features):
            loss, found = by_routine(), self.read(features)

        def norms(values: Floats) -> Floats:
            """One for each tensor, so that a difference in a small layer is not drowned out."""
            return np.sqrt(np.add.reduceat(values * values, self.tensor_starts, axis=1))

        with np.errstate(all="ignore"):  # A diverged run has infinities, and the trainer stops it.
            allowed = UPDATE_TOLERANCE * norms(expected - before) + ROUNDING * (1 + norms(before))
            return Agreement(
                loss=isclose(loss, expected_loss, rel_tol=LOSS_TOLERANCE, abs_tol=ROUNDING),
                update=bool((norms(found - expected) <= allowed).all()),
            )

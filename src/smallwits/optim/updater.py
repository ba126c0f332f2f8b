"""Minibatch updates on features and targets: by autograd, or by a routine that equals it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import cycle, islice
from math import ceil, isnan
from typing import Any, TypeAlias

import torch
from torch import Tensor
from torch.optim import SGD, Adagrad
from tqdm import tqdm

from smallwits.models.ntuple import NTupleNetwork
from smallwits.optim.compiled.dense import DenseRoutine
from smallwits.optim.compiled.ntuple import NTupleRoutine
from smallwits.optim.compiled.routine import Agreement, Routine, UnsupportedError
from smallwits.optim.descent import Descent

LossFunction: TypeAlias = Callable[[Tensor, Tensor], Tensor]
"""Gives the mean loss of a batch, from its features and its targets."""
DIFFERS = "PyTorch's update differs from the compiled routine's"
NUDGE = 1.001


class Updater:
    """Minimizes `loss`. A compiled routine for the built-in loss `loss_name` may do the work.

    A call first checks one batch both ways. After any difference, only autograd is used.
    """

    def __init__(
        self, descent: Descent, loss: LossFunction, loss_name: str, batch_size: int, compiled: bool
    ) -> None:
        self.descent, self.loss, self.loss_name = descent, loss, loss_name
        self.batch_size, self.compiled = batch_size, compiled
        self.routine: Routine | None = None
        """None if the updates go through autograd."""
        self.has_differed, self._has_checked = False, False
        self.check_every = 1
        """A call is checked only if it reaches a multiple of this many updates, or is the first."""
        if isinstance(descent.network, NTupleNetwork):
            # Otherwise each update by autograd would pass over millions of unused weights.
            decays = any(group.get("weight_decay") for group in descent.optimizer.param_groups)
            descent.network.sparse = type(descent.optimizer) in (Adagrad, SGD) and not decays
        self._choose_routine()

    def __call__(self, features: Tensor, targets: Tensor, updates: int | None = None) -> float:
        """Make one update for each batch in order, or `updates` of them by cycling through.

        Returns the loss summed over the rows of all updates, or NaN if the weights diverged.
        """
        if not len(features):
            return 0.0
        updates = updates or ceil(len(features) / self.batch_size)
        # Whether one of these updates has a number that is a multiple of `check_every`.
        is_due = -self.descent.updates % self.check_every < updates
        if self.routine and (is_due or not self._has_checked):
            self._check(self.routine, features, targets)
            # A resumed run checks at once, but must log the same as an unbroken one.
            if not is_due:
                self.descent.grad_norm = None
        if not self.routine:
            return self._by_autograd(features, targets, updates)
        self.descent.updates += updates
        return self.routine.update(features, targets, self.batch_size, updates)

    def describe(self) -> str:
        path = "the compiled routine" if self.routine else f"autograd ({self.why_autograd})"
        weights = self.descent.weight_count
        return f"{weights:,} weights, updated in batches of {self.batch_size:,} by {path}"

    def drop_routine(self) -> None:
        """Go on by autograd, because the routine was seen to give another result."""
        self.has_differed = True
        self._choose_routine()
        tqdm.write(f"Note: {DIFFERS}, so training goes on by autograd, which is slower.")

    @contextmanager
    def trial_by_autograd(self) -> Iterator[None]:
        """Updates inside this block go through autograd, and are not counted."""
        routine, updates, self.routine = self.routine, self.descent.updates, None
        yield
        self.routine, self.descent.updates = routine, updates

    def state_dict(self) -> dict[str, Any]:
        return self.descent.state_dict() | ({"routine_differed": True} if self.has_differed else {})

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.descent.load_state_dict(state)
        self.has_differed = "routine_differed" in state
        self._choose_routine()  # Loading replaced the optimizer's tensors, which Numba shared.

    def _choose_routine(self) -> None:
        self.routine = None
        self.why_autograd = DIFFERS if self.has_differed else "compiled=false"
        if self.compiled and not self.has_differed:
            try:
                self.routine = self._new_routine()
            except UnsupportedError as reason:
                self.why_autograd = str(reason)

    def _new_routine(self) -> Routine:
        descent, network = self.descent, self.descent.network
        if any(not p.is_cpu or p.dtype != torch.float32 for p in descent.parameters):
            raise UnsupportedError("the weights are not float32 on the CPU")
        if isinstance(network, NTupleNetwork):
            return NTupleRoutine(network, descent, self.loss_name, self.batch_size)
        return DenseRoutine(descent, self.loss_name)

    def _check(self, routine: Routine, features: Tensor, targets: Tensor) -> None:
        # Vary the batch, since the first rows of a round are always a game's first moves.
        start = self.descent.updates % ceil(len(features) / self.batch_size) * self.batch_size
        batch = features[start : start + self.batch_size], targets[start : start + self.batch_size]
        self._has_checked = True
        if not (routine.fits(*batch) and self._agrees(routine, *batch)):
            self.drop_routine()

    def _agrees(self, routine: Routine, features: Tensor, targets: Tensor) -> bool:
        def compare(features: Tensor) -> Agreement:
            with self.trial_by_autograd():
                return routine.compare(
                    features,
                    lambda: self._by_autograd(features, targets, 1) / len(features),
                    lambda: routine.update(features, targets, self.batch_size, 1) / len(features),
                )

        agreement = compare(features)
        if agreement.loss and not agreement.update:
            # Rounding can put a ReLU's input on opposite sides of 0. That changes the gradient and
            # not the loss, and does not happen again for slightly different features.
            agreement = compare(features * NUDGE)
        return all(agreement)

    def _by_autograd(self, features: Tensor, targets: Tensor, updates: int) -> float:
        batches = zip(features.split(self.batch_size), targets.split(self.batch_size), strict=True)
        total = features.new_zeros(())

        def losses() -> Iterator[Tensor]:
            for batch in islice(cycle(batches), updates):
                yield (loss := self.loss(*batch))
                total.add_(loss.detach().sum(), alpha=len(batch[0]))

        return torch.nan if isnan(self.descent.optimize(losses())) else total.item()

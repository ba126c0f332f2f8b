"""Cross-validation: which rows each fold holds out, and how the folds did."""

from collections.abc import Sequence
from functools import cached_property

import torch
from torch import Tensor

from smallwits.errors import UserError
from smallwits.evaluation.evaluator import Metrics, Report
from smallwits.evaluation.intervals import mean_interval
from smallwits.learners.data import DataSet
from smallwits.seeds import seeded_generator


class Folds:
    def __init__(self, data: DataSet, count: int, by: str, seed: int) -> None:
        self.data, self.count, self.by, self.seed = data, count, by, seed

    @cached_property
    def fold_of_row(self) -> Tensor:
        groups = self.data.groups(self.by)
        distinct = int(groups.max()) + 1
        if distinct < self.count:
            raise UserError(
                f"folds={self.count} is more than the {distinct} groups that folds_by={self.by}"
                " makes; use fewer folds or more data"
            )
        order = torch.randperm(distinct, generator=seeded_generator(self.seed, device="cpu"))
        return order[groups] % self.count

    def held_out(self, fold: int) -> Tensor:
        return (self.fold_of_row == fold).nonzero()[:, 0]

    def kept(self, fold: int) -> Tensor:
        return (self.fold_of_row != fold).nonzero()[:, 0]

    @cached_property
    def leaked_rows(self) -> int:
        """Test rows whose very input is also among their fold's training rows."""
        inputs = self.data.examples().features.unique(dim=0, return_inverse=True)[1]
        folds_with_input = torch.unique(inputs * self.count + self.fold_of_row) // self.count
        return int((folds_with_input.bincount()[inputs] > 1).sum())

    def report(self, shares: Sequence[Metrics], losses: Sequence[float]) -> Report:
        rows = len(self.fold_of_row)
        metrics = {"cv/leaked_rows": self.leaked_rows, **mean_interval(losses).metrics("cv/loss")}
        lines = [f"Cross-validation in {self.count} folds by {self.by}, with 95% intervals"]
        for name in shares[0]:
            estimate = mean_interval([fold[name] for fold in shares]).within(0, 1)
            metrics |= estimate.metrics(f"cv/{name}")
            lines.append(f"  {name.replace('_', ' '):<18}{estimate}")
        lines += [
            f"  {'loss':<18}{metrics['cv/loss']:.4g}",
            f"  {self.leaked_rows:,} of the {rows:,} test rows ({self.leaked_rows / rows:.1%})"
            " also occurred in training.",
        ]
        return Report(metrics, "\n".join(lines))

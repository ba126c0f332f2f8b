"""Splits a data set into folds for cross-validation."""

from functools import cached_property

import torch
from torch import Tensor

from smallwits.core.errors import UserError
from smallwits.data.data_set import DataSet
from smallwits.runtime.seeds import seeded_generator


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
        """Counts the held-out rows whose exact input is also in their fold's training rows."""
        inputs = self.data.examples().features.unique(dim=0, return_inverse=True)[1]
        folds_with_input = torch.unique(inputs * self.count + self.fold_of_row) // self.count
        return int((folds_with_input.bincount()[inputs] > 1).sum())

"""An n-tuple network (Lucas, 2008): a linear model over patterns of a few cells.

A *tuple* is a fixed list of cells. It has a table with one weight for each pattern that those cells
can show, and for each player to move.
"""

from typing import Annotated, Any

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn

from smallwits.core.errors import UserError
from smallwits.core.symbolic import Symbolic
from smallwits.models.ntuple_kernels import Digits, WeightIndices, sum_weights, weight_indices

MAX_WEIGHTS = 100_000_000
ROWS_AT_ONCE = 8192
"""This many rows are looked up one tuple at a time, so that its table stays in the CPU's cache."""
ROWS_CHECKED = 32


class NTupleNetwork(nn.Module):
    """Sums the weights of the patterns that the tuples see, over every symmetry of the board."""

    cells: Tensor
    """[tuples, symmetries, length]: the cells that each tuple reads, under each symmetry."""
    sparse = False
    """Whether the gradient is a sparse tensor, as in `nn.Embedding`. Few optimizers take one."""

    def __init__(
        self,
        inputs: int,
        outputs: int,
        encoding: Symbolic,
        tuples: Annotated[int, Field(ge=1, le=1000)],
        length: Annotated[int, Field(ge=1, le=16)],
        scattered: bool = False,
        device: str = "cpu",
        compiled: bool = True,
    ) -> None:
        super().__init__()
        self.compiled, self._is_checked = compiled, False
        if device != "cpu":  # Only the Numba routine updates so large a table quickly.
            raise UserError("model=ntuple is updated only on the CPU; use device=cpu")
        if outputs != 1:  # Outputs for moves would have to be permuted by each symmetry.
            raise UserError(
                "model=ntuple gives one value; choose learner=online_td, refutation or correction"
            )
        (rows, columns), self.symbols = encoding.grid(), encoding.symbols
        self.area, length = rows * columns, min(length, rows * columns)
        patterns = tuples * 2 * self.symbols**length
        if patterns > MAX_WEIGHTS:
            raise UserError(
                f"the network would have over {MAX_WEIGHTS:,} weights;"
                " lower model.tuples or model.length"
            )
        draw = _random_cells if scattered else _random_walk
        drawn = torch.tensor([draw(rows, columns, length) for _ in range(tuples)])
        cells = encoding.cell_permutations()[:, drawn].transpose(0, 1)
        self.register_buffer("cells", cells.contiguous())
        # NumPy allocates this in huge memory pages, which makes scattered look-ups faster.
        self.weight = nn.Parameter(torch.from_numpy(np.zeros((patterns, 1), np.float32)))

    def forward(self, features: Tensor) -> Tensor:
        if torch.is_grad_enabled() or not (self.compiled and self.can_use_numba()):
            return torch.cat([self._by_torch(part) for part in features.split(ROWS_AT_ONCE)])
        weights, cells = self.weight.detach().numpy()[:, 0], self.cells.numpy()
        sums = [
            sum_weights(weights, cells, self.symbols, self._digits(p))
            for p in features.split(ROWS_AT_ONCE)
        ]
        values = torch.from_numpy(np.concatenate(sums)).float()[:, None]
        # `_by_torch` is the definition, and may have been edited. Sums of 0 would not show that.
        if not self._is_checked and (first := values[:ROWS_CHECKED]).any():
            defined = self._by_torch(features[:ROWS_CHECKED])
            self.compiled, self._is_checked = torch.allclose(first, defined, atol=1e-5), True
        return values if self.compiled else self.forward(features)

    def can_use_numba(self) -> bool:
        """Whether the weights are float32 on the CPU, and PyTorch is not tracing for an export."""
        plain = self.weight.is_cpu and self.weight.dtype == torch.float32
        return plain and not torch.compiler.is_compiling()

    def indices(self, features: Tensor) -> WeightIndices:
        """[batch, symmetries, tuples]: the indices of the weights that each row sums."""
        found = weight_indices(self.cells.numpy(), self.symbols, self._digits(features))
        return np.ascontiguousarray(found.transpose(2, 0, 1))

    def _digits(self, features: Tensor) -> Digits:
        """The features as [cells + 1, batch] bytes, validated because Numba checks no bounds."""
        digits = features.T.byte().contiguous().numpy()
        fits = len(digits) == self.area + 1 and digits[-1].max(initial=0) <= 1
        if not (fits and digits.max(initial=0) < self.symbols):
            raise UserError(
                f"model=ntuple needs a number from 0 to {self.symbols - 1} for each cell, and then"
                " 0 or 1; correct the encoding"
            )
        return digits

    def _by_torch(self, features: Tensor) -> Tensor:
        digits, tables = features.long(), torch.arange(len(self.cells), device=features.device)
        index = 2 * tables[:, None] + digits[:, -1, None, None]
        for cells in self.cells.unbind(2):
            index = index * self.symbols + digits[:, cells]
        used = nn.functional.embedding(index, self.weight, sparse=self.sparse)
        return used.sum((1, 2), dtype=torch.double).float()

    def _load_from_state_dict(self, *args: Any) -> None:
        super()._load_from_state_dict(*args)
        if self.cells.min() < 0 or self.cells.max() >= self.area:  # Numba checks no bounds.
            raise ValueError("a stored tuple has a cell that is off the board")


def _random_cells(rows: int, columns: int, length: int) -> list[int]:
    return sorted(torch.randperm(rows * columns)[:length].tolist(), reverse=True)


def _random_walk(rows: int, columns: int, length: int) -> list[int]:
    """The first `length` distinct cells of a random walk that moves like a chess king."""
    size = torch.tensor([rows, columns])
    at, visited = (torch.rand(2) * size).long(), set[int]()
    while len(visited) < length:
        if ((to := at + torch.randint(-1, 2, (2,))) >= 0).all() and (to < size).all():
            at = to
            visited.add(int(at[0] * columns + at[1]))
    return sorted(visited, reverse=True)

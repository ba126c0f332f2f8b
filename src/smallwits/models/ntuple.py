"""An n-tuple network (Lucas, 2008): a weight for each pattern of a few neighbouring cells."""

from typing import Annotated, Any, TypeAlias

import numpy as np
import torch
from numpy.typing import NDArray
from pydantic import Field
from torch import Tensor, nn

from smallwits.core.errors import UserError
from smallwits.core.symbolic import Symbolic
from smallwits.runtime.jit import jit

MAX_WEIGHTS = 100_000_000
BLOCK = 8192
"""Rows that are looked up together, tuple by tuple, so that a tuple's weights stay in the cache."""

Cells: TypeAlias = NDArray[np.int64]
Digits: TypeAlias = NDArray[np.uint8]
Indices: TypeAlias = NDArray[np.uint32]


class NTupleNetwork(nn.Module):
    """The sum of the weights of the patterns that its tuples see, in every image of the board."""

    cells: Tensor
    """[tuples, images, length]."""

    def __init__(
        self,
        inputs: int,
        outputs: int,
        encoding: Symbolic,
        tuples: Annotated[int, Field(ge=1, le=1000)],
        length: Annotated[int, Field(ge=1, le=16)],
        scattered: bool = False,
    ) -> None:
        super().__init__()
        if outputs != 1:  # The images of a board would have to permute them.
            raise UserError(
                "model=ntuple gives one value; choose learner=td, refutation or correction"
            )
        (rows, columns), self.symbols = encoding.grid(), encoding.symbols
        self.area, length = rows * columns, min(length, rows * columns)
        patterns = tuples * 2 * self.symbols**length
        if patterns > MAX_WEIGHTS:
            raise UserError(
                f"that is over {MAX_WEIGHTS:,} weights; lower model.tuples or model.length"
            )
        draw = _random_cells if scattered else _random_walk
        drawn = torch.tensor([draw(rows, columns, length) for _ in range(tuples)])
        self.register_buffer("cells", encoding.images()[:, drawn].transpose(0, 1).contiguous())
        # NumPy asks for huge pages, in which scattered look-ups are quicker.
        self.weight = nn.Parameter(torch.from_numpy(np.zeros((patterns, 1), np.float32)))

    def forward(self, features: Tensor) -> Tensor:
        if torch.is_grad_enabled() or not self.is_compiled():
            return torch.cat([self._by_torch(part) for part in features.split(BLOCK)])
        weights, cells = self.weight.detach().numpy()[:, 0], self.cells.numpy()
        sums = [
            _add_up(weights, cells, self.symbols, self._digits(p)) for p in features.split(BLOCK)
        ]
        return torch.from_numpy(np.concatenate(sums)).float()[:, None]

    def is_compiled(self) -> bool:
        plain = self.weight.is_cpu and self.weight.dtype == torch.float32
        return plain and not torch.compiler.is_compiling()

    def indices(self, features: Tensor) -> Indices:
        """[batch, images, tuples]: the weights that count."""
        found = _look_up(self.cells.numpy(), self.symbols, self._digits(features))
        return np.ascontiguousarray(found.transpose(2, 0, 1))

    def _digits(self, features: Tensor) -> Digits:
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
        return self.weight[index].sum((1, 2), dtype=torch.double).float()

    def _load_from_state_dict(self, *args: Any) -> None:
        super()._load_from_state_dict(*args)
        if self.cells.min() < 0 or self.cells.max() >= self.area:  # Compiled code would not notice.
            raise ValueError("a tuple is off the board")


def _random_cells(rows: int, columns: int, length: int) -> list[int]:
    return sorted(torch.randperm(rows * columns)[:length].tolist(), reverse=True)


def _random_walk(rows: int, columns: int, length: int) -> list[int]:
    """The first cells that a king visits, from a random start and by random steps."""
    size = torch.tensor([rows, columns])
    at, visited = (torch.rand(2) * size).long(), set[int]()
    while len(visited) < length:
        if ((to := at + torch.randint(-1, 2, (2,))) >= 0).all() and (to < size).all():
            at = to
            visited.add(int(at[0] * columns + at[1]))
    return sorted(visited, reverse=True)


@jit(nogil=True, inline="always")
def _fill(index: Indices, table: int, cells: Cells, symbols: int, digits: Digits) -> None:
    turn, base = digits[-1], np.uint32(symbols)
    for row in range(len(turn)):
        index[row] = 2 * table + turn[row]
    for cell in cells:
        digit = digits[cell]
        for row in range(len(turn)):
            index[row] = index[row] * base + digit[row]


@jit(nogil=True)
def _add_up(
    weights: NDArray[np.float32], cells: Cells, symbols: int, digits: Digits
) -> NDArray[np.float64]:
    """In doubles, so that the images of a position get the very same float."""
    sums, index = np.zeros(digits.shape[1]), np.empty(digits.shape[1], np.uint32)
    for table in range(len(cells)):
        for image in cells[table]:
            _fill(index, table, image, symbols, digits)
            for row in range(len(sums)):
                sums[row] += weights[index[row]]
    return sums


@jit(nogil=True)
def _look_up(cells: Cells, symbols: int, digits: Digits) -> Indices:
    indices = np.empty((cells.shape[1], len(cells), digits.shape[1]), np.uint32)
    for table in range(len(cells)):
        for image in range(cells.shape[1]):
            _fill(indices[image, table], table, cells[table, image], symbols, digits)
    return indices

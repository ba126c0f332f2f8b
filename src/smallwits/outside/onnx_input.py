"""Reshapes an encoding's features to the input shape that a user's network declares."""

from collections.abc import Callable, Sequence
from math import prod
from pathlib import Path
from typing import Literal, TypeAlias

from torch import Tensor

from smallwits.core.encoding import Encoding
from smallwits.core.errors import UserError
from smallwits.core.game import boards

Planes: TypeAlias = Literal["first", "last"]
"""Whether the axis of the planes comes before the board's axes or after them."""
Layout: TypeAlias = Callable[[Tensor], Tensor]
"""Reshapes an encoding's [batch, width] to the network's input."""


def layouts(
    path: Path, declared: Sequence[object], encoding: Encoding, planes: Planes | None
) -> list[Layout]:
    """The layouts that fit the `declared` shape. An ambiguous one, such as [3, 3, 3], has two."""
    if len(declared) < 2:
        raise UserError(f"{path} has no batch axis; export it with an input of [1, width]")
    shape = [size if isinstance(size, int) else -1 for size in declared[1:]]  # -1 is any size.
    if -1 not in shape and prod(shape) != encoding.width:
        raise UserError(
            f"{path} takes {prod(shape)} numbers, and that encoding gives {encoding.width};"
            " choose the encoding and the game that it was trained with"
        )
    if sum(size != 1 for size in shape) <= 1:
        return [lambda features: features.reshape(len(features), *shape)]

    _, rows, columns = boards(encoding.game, encoding.game.initial(1, "cpu")).shape
    count, left_over = divmod(encoding.width, rows * columns)
    candidates: list[tuple[Planes, list[int]]] = [
        ("first", [count, rows, columns]),
        ("first", [count, rows * columns]),
        ("last", [rows, columns, count]),
        ("last", [rows * columns, count]),
    ]
    found = {
        order: _layout(encoding, count, order, sizes)
        for order, wanted in candidates
        if not left_over and planes in (None, order) and (sizes := _filled(shape, wanted))
    }
    if not found:
        order = f", with the planes {planes}" if planes else ""
        raise UserError(
            f"{path} takes the shape {[*declared]}, which is not that encoding on a board of"
            f" {rows} rows and {columns} columns{order}; choose the encoding and the game that it"
            " was trained with"
        )
    return [*found.values()][: 1 if count == 1 else None]  # One plane is the same either way.


def _filled(shape: list[int], wanted: list[int]) -> list[int] | None:
    """`shape` with each -1 filled in, if it matches `wanted` apart from axes of size 1."""
    own, other = ([size for size in it if size != 1] for it in (shape, wanted))
    if len(own) != len(other) or any(a not in (-1, b) for a, b in zip(own, other, strict=True)):
        return None
    sizes = iter(other)
    return [1 if size == 1 else next(sizes) for size in shape]


def _layout(encoding: Encoding, count: int, order: Planes, shape: list[int]) -> Layout:
    # An encoding with `planes_shape` lists its features plane by plane; any other, cell by cell.
    own = "first" if hasattr(encoding, "planes_shape") else "last"

    def arranged(features: Tensor) -> Tensor:
        if own != order:
            features = features.unflatten(1, (count, -1) if own == "first" else (-1, count)).mT
        return features.reshape(len(features), *shape)

    return arranged

"""The building blocks of cribbage's Numba code: the `kernel` decorator and typed records."""

from enum import Enum
from inspect import get_annotations
from typing import ClassVar, Self, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from smallwits.runtime.jit import jit

Scalar = TypeVar("Scalar", bound=np.generic)

# Kernels never allocate, so Numba's reference counting (_nrt) is off. They release the GIL, so that
# threads can run them in parallel.
kernel = jit(nogil=True, _nrt=False, error_model="numpy")


class Struct:
    """Declares a NumPy structured record, which a kernel receives by pointer and can modify.

    Declare a scalar field with an annotation (`score: int`), and an array field by assignment
    (`hand = array(np.int64, 2)`).
    """

    dtype: ClassVar[np.dtype[np.void]]

    def __init_subclass__(cls) -> None:
        cls.dtype = dtype_of(cls)

    @classmethod
    def zeros(cls) -> Self:
        return cast(Self, np.zeros(1, cls.dtype).view(np.recarray)[0])

    @classmethod
    def copy_of(cls, record: Self) -> Self:
        return cast(Self, np.array([record], cls.dtype).view(np.recarray)[0])


def array(element: type[Scalar] | np.dtype[Scalar], *shape: int) -> NDArray[Scalar]:
    """Declares an array field of a `Struct`.

    It really returns a dtype. The cast tells type checkers what the field of an instance holds.
    """
    return cast(NDArray[Scalar], np.dtype((element, shape)))


def dtype_of(declared: type) -> np.dtype[np.void]:
    """The structured dtype with the same fields as a `Struct` or a named tuple."""
    typed = [(name, _field_dtype(kind)) for name, kind in get_annotations(declared).items()]
    arrays = [(name, kind) for name, kind in vars(declared).items() if isinstance(kind, np.dtype)]
    return np.dtype([*typed, *arrays], align=True)


def _field_dtype(kind: type) -> np.dtype[np.generic]:
    if issubclass(kind, Struct):
        return kind.dtype
    if issubclass(kind, tuple):
        return dtype_of(kind)
    return np.dtype(int if issubclass(kind, Enum) else kind)

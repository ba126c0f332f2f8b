"""What cribbage's compiled code is made of: kernels, and the typed records that they work on."""

from enum import Enum
from inspect import get_annotations
from typing import ClassVar, Self, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from smallwits.runtime.jit import jit

Scalar = TypeVar("Scalar", bound=np.generic)

# A kernel works on plain numbers and on memory that it is given, so it needs no allocator or lock.
kernel = jit(nogil=True, _nrt=False, error_model="numpy")


class Record:
    """Declares a NumPy record, which a kernel takes as one pointer and changes in place.

    A field is a name with a type, or a name set to an `array`.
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
    """A field of a `Record`. The class holds its dtype, and each record the array."""
    return cast(NDArray[Scalar], np.dtype((element, shape)))


def dtype_of(declared: type) -> np.dtype[np.void]:
    """The layout of a `Record` or a named tuple, with the same field names."""
    typed = [(name, _field_dtype(kind)) for name, kind in get_annotations(declared).items()]
    arrays = [(name, kind) for name, kind in vars(declared).items() if isinstance(kind, np.dtype)]
    return np.dtype([*typed, *arrays], align=True)


def _field_dtype(kind: type) -> np.dtype[np.generic]:
    if issubclass(kind, Record):
        return kind.dtype
    if issubclass(kind, tuple):
        return dtype_of(kind)
    return np.dtype(int if issubclass(kind, Enum) else kind)

"""The expert's value of a position, and the arithmetic that Numba code uses to average values."""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from smallwits.cribbage.rules.compiled import dtype_of, kernel


class Value(NamedTuple):
    match_points: float
    """The expected match points, which the expert maximises."""
    win_probability: float


ZERO, WORST = Value(0.0, 0.0), Value(-np.inf, 0.0)
VALUE = dtype_of(Value)
VALUE32 = np.dtype([(name, np.float32) for name in Value._fields])
Values: TypeAlias = NDArray[np.void]
"""An array with the dtype VALUE or VALUE32. In a kernel, an element has the fields of a `Value`."""


@kernel
def plus(a: Value, b: Value) -> Value:
    return Value(a.match_points + b.match_points, a.win_probability + b.win_probability)


@kernel
def times(value: Value, weight: float) -> Value:
    return Value(weight * value.match_points, weight * value.win_probability)


@kernel
def divided(value: Value, mass: float) -> Value:
    return Value(value.match_points / mass, value.win_probability / mass)


@kernel
def put(values: Values, index: int, value: Value) -> None:
    values[index].match_points, values[index].win_probability = value

"""A running argmax for Numba code, which breaks ties at random by reservoir sampling."""

from typing import NamedTuple

import numpy as np

from smallwits.cribbage.rules.compiled import kernel
from smallwits.runtime.streams import below

TIE = 1e-9


class Best(NamedTuple):
    option: int
    value: float
    ties: int


NOTHING_YET = Best(0, -np.inf, 0)


@kernel
def better(best: Best, option: int, value: float, luck: int) -> Best:
    if value > best.value + TIE:
        return Best(option, value, 1)
    if value > best.value - TIE:
        ties = best.ties + 1
        return Best(option if below(luck, ties, ties) == 0 else best.option, best.value, ties)
    return best

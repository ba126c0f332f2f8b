"""Parses an observation as people type it: whole numbers, perhaps after an X or an O."""

import re
from typing import NamedTuple

from smallwits.core.game import as_text


class Typed(NamedTuple):
    players: list[int]
    """Whose observation it may be: +1 for X, -1 for O, or both."""
    numbers: list[int]


def read_observation(text: object) -> Typed | None:
    """None if the text is no such thing."""
    if not (typed := re.fullmatch(r"(?i)[\s(\[]*([xo]?)([-\d\s,:()\[\]]*)", as_text(text))):
        return None
    players = {"x": [1], "o": [-1], "": [1, -1]}[typed[1].lower()]
    return Typed(players, [int(it[:18]) for it in re.findall(r"-?\d+", typed[2])])

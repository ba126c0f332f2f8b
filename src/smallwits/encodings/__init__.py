"""Position -> features, for any board game."""

from smallwits.encodings.boards import Lines, OneHot, Planes, Signed
from smallwits.encodings.symbols import Symbols

__all__ = ["Lines", "OneHot", "Planes", "Signed", "Symbols"]

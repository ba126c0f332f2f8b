"""The encodings that work for any board game. Each turns positions into a network's input."""

from smallwits.encodings.boards import Lines, OneHot, Planes, Signed
from smallwits.encodings.symbols import Symbols

__all__ = ["Lines", "OneHot", "Planes", "Signed", "Symbols"]

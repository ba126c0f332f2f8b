"""Position -> features, for any board game."""

from smallwits import compat
from smallwits.encodings.boards import Lines, OneHot, Planes, Signed
from smallwits.encodings.symbols import Symbols

__all__ = ["Lines", "OneHot", "Planes", "Signed", "Symbols"]

compat.export_moved_names(globals())

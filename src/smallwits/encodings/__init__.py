"""Position -> features, for any board game."""

from smallwits import compat
from smallwits.encodings.boards import Lines, OneHot, Planes, Signed

__all__ = ["Lines", "OneHot", "Planes", "Signed"]

compat.export_moved_names(globals())

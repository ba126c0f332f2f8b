"""A folder for each board game, with all that is particular to it."""

from smallwits import compat

compat.export_moved_names(globals())

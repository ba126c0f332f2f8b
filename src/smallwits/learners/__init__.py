"""A folder for each way to teach an agent."""

from smallwits import compat

compat.export_moved_names(globals())

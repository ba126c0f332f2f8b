"""A folder for each board game, with all that is particular to it."""

"""The terminal interface for board games: the interactive game and the commands' output."""

"""Cribbage for a human player: the commands, the terminal game, the web routes and advice."""

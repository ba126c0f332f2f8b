"""Cribbage for a person: the commands, the terminal game, the web routes and advice."""

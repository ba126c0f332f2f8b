"""Pig, the dice game."""

from smallwits.games.pig.rules import Pig

__all__ = ["Pig"]

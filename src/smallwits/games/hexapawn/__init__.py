"""Hexapawn."""

from smallwits.games.hexapawn.rules import Hexapawn

__all__ = ["Hexapawn"]

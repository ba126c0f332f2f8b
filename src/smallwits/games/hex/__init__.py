"""Hex."""

from smallwits.games.hex.rules import Hex

__all__ = ["Hex"]

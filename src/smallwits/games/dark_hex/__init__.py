"""Dark Hex."""

from smallwits.games.dark_hex.rules import DarkHex

__all__ = ["DarkHex"]

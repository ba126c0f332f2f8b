"""Leduc hold'em."""

from smallwits.games.leduc.rules import Leduc

__all__ = ["Leduc"]

"""Cribbage's play, as a game of its own."""

from smallwits.games.pegging.rules import Pegging

__all__ = ["Pegging"]

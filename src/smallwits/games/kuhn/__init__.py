"""Kuhn poker."""

from smallwits.games.kuhn.rules import Kuhn

__all__ = ["Kuhn"]

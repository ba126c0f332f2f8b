"""OpenSpiel's games, by name."""

from smallwits.games.openspiel.rules import OpenSpielGame

__all__ = ["OpenSpielGame"]

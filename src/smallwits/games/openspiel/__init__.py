"""`game=openspiel`: any OpenSpiel game with two players, turns and perfect information."""

from smallwits.games.openspiel.rules import OpenSpielGame

__all__ = ["OpenSpielGame"]

"""`game=openspiel`: any OpenSpiel game with two players who take turns, and a zero sum."""

from smallwits.games.openspiel.rules import OpenSpielGame

__all__ = ["OpenSpielGame"]

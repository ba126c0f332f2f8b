"""Liar's Dice."""

from smallwits.games.liars_dice.rules import LiarsDice

__all__ = ["LiarsDice"]

"""Dots and boxes."""

from smallwits.games.dots_and_boxes.rules import DotsAndBoxes

__all__ = ["DotsAndBoxes"]

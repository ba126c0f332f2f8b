"""The record of dots and boxes."""

from dataclasses import replace

from smallwits.games import default
from smallwits.games.dots_and_boxes.rules import DotsAndBoxes

SPEC = replace(default.LADDER, game_class=DotsAndBoxes)

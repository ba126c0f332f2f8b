"""The record of Hex."""

from dataclasses import replace

from smallwits.games import default
from smallwits.games.hex.rules import Hex

SPEC = replace(default.LADDER, game_class=Hex)

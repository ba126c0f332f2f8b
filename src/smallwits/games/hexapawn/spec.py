"""The record of Hexapawn."""

from dataclasses import replace

from smallwits.games import default
from smallwits.games.hexapawn.rules import Hexapawn

SPEC = replace(default.SPEC, game_class=Hexapawn, default_agent=lambda game, command: "perfect")

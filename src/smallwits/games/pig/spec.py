"""The `GameSpec` of Pig."""

from dataclasses import replace

from smallwits.games import extensive
from smallwits.games.pig.rules import Pig

SPEC = replace(extensive.SPEC, game_class=Pig)

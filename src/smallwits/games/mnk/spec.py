"""The record of the m,n,k games."""

from dataclasses import replace

from smallwits.games import default
from smallwits.games.mnk.rules import MNK

SPEC = replace(default.SPEC, game_class=MNK, default_agent=lambda game, command: "perfect")

"""The record of the m,n,k games."""

from dataclasses import replace

from smallwits.games import default
from smallwits.games.mnk.rules import MNK

SPEC = replace(default.LADDER, game_class=MNK)

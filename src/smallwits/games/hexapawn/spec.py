"""The `GameSpec` of Hexapawn."""

from dataclasses import replace

from smallwits.games import default
from smallwits.games.hexapawn.diagram import HexapawnDiagram
from smallwits.games.hexapawn.rules import Hexapawn

SPEC = replace(
    default.LADDER, game_class=Hexapawn, boards={"Hexapawn": {}}, diagram=HexapawnDiagram
)

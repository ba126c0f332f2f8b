"""The `GameSpec` of Hex."""

from dataclasses import replace

from smallwits.games import default
from smallwits.games.hex.diagram import HexDiagram
from smallwits.games.hex.rules import Hex
from smallwits.games.stones import line_to
from smallwits.outside.openspiel import OpenSpielAdapter

SPEC = replace(
    default.LADDER,
    game_class=Hex,
    boards={f"Hex {size}x{size}": {"size": size} for size in (3, 4)},
    diagram=HexDiagram,
    interfaces=default.INTERFACES
    | {"openspiel": OpenSpielAdapter(lambda game: f"hex(board_size={game.size})", line_to)},
)

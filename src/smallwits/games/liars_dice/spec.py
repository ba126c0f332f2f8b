"""The `GameSpec` of Liar's Dice."""

from dataclasses import replace

from smallwits.games import extensive
from smallwits.games.liars_dice.rules import LiarsDice
from smallwits.outside.openspiel import OpenSpielAdapter

ADAPTER = OpenSpielAdapter(
    lambda game: f"liars_dice(dice_sides={game.as_written.sides})", extensive.line_to
)

SPEC = replace(extensive.SPEC, game_class=LiarsDice, interfaces={"openspiel": ADAPTER})

"""The `GameSpec` of Leduc hold'em."""

from dataclasses import replace

from smallwits.games import extensive
from smallwits.games.leduc.rules import Leduc
from smallwits.outside.openspiel import OpenSpielAdapter

ADAPTER = OpenSpielAdapter(lambda game: "leduc_poker", extensive.line_to)

SPEC = replace(extensive.SPEC, game_class=Leduc, interfaces={"openspiel": ADAPTER})

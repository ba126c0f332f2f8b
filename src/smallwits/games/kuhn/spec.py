"""The `GameSpec` of Kuhn poker."""

from dataclasses import replace

from smallwits.games import extensive
from smallwits.games.kuhn.rules import Kuhn
from smallwits.outside.openspiel import OpenSpielAdapter

ADAPTER = OpenSpielAdapter(lambda game: "kuhn_poker", extensive.line_to)

SPEC = replace(extensive.SPEC, game_class=Kuhn, interfaces={"openspiel": ADAPTER})

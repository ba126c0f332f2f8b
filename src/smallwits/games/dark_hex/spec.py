"""The `GameSpec` of Dark Hex."""

from dataclasses import replace

from smallwits.games.dark_hex.rules import DarkHex
from smallwits.games.phantom import spec
from smallwits.outside.openspiel import OpenSpielAdapter

ADAPTER = OpenSpielAdapter(lambda game: "dark_hex", spec.line_to)

SPEC = replace(spec.SPEC, game_class=DarkHex, interfaces={"openspiel": ADAPTER})

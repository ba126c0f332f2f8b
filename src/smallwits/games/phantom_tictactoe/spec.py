"""The `GameSpec` of phantom tic-tac-toe."""

from dataclasses import replace

from smallwits.games.phantom import spec
from smallwits.games.phantom_tictactoe.rules import PhantomTicTacToe
from smallwits.outside.openspiel import OpenSpielAdapter

ADAPTER = OpenSpielAdapter(lambda game: "phantom_ttt", spec.line_to)

SPEC = replace(spec.SPEC, game_class=PhantomTicTacToe, interfaces={"openspiel": ADAPTER})

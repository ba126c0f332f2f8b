"""The `GameSpec` of tic-tac-toe."""

from dataclasses import replace

from smallwits.games import default
from smallwits.games.squares import InARow
from smallwits.games.stones import line_to
from smallwits.games.tictactoe.rules import TicTacToe
from smallwits.outside.openspiel import OpenSpielAdapter

SPEC = replace(
    default.SPEC,
    game_class=TicTacToe,
    interfaces=default.INTERFACES
    | {"openspiel": OpenSpielAdapter(lambda game: "tic_tac_toe", line_to)},
    boards={"Tic-tac-toe": {}},
    diagram=lambda game: InARow(game, "Three in a row wins."),
    untrained={"network": "model=value_net", "matchboxes": "model=matchbox"},
)

"""Tic-tac-toe's record."""

from dataclasses import replace

from smallwits.games import default
from smallwits.games.tictactoe.rules import TicTacToe

SPEC = replace(
    default.SPEC,
    game_class=TicTacToe,
    untrained={"matchboxes": "model=matchbox", "network": "model=value_net"},
)

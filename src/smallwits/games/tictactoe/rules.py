"""Tic-tac-toe."""

from smallwits.games.mnk import MNK


class TicTacToe(MNK):
    rows = columns = k = 3
    misere = False
    num_moves = max_length = 9
    move_grid = (3, 3)

    def __init__(self) -> None:
        """It has no settings."""

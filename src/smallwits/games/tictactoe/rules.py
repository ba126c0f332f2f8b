"""Tic-tac-toe, which is the m,n,k game with 3, 3 and 3."""

from smallwits.games.mnk import MNK


class TicTacToe(MNK):
    rows = columns = k = 3
    misere = False
    num_moves = max_length = 9
    move_grid = (3, 3)

    def __init__(self) -> None:
        """Takes no arguments, unlike MNK, so the config accepts no size for this game."""

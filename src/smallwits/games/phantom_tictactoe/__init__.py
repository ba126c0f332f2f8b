"""Phantom tic-tac-toe."""

from smallwits.games.phantom_tictactoe.rules import PhantomTicTacToe

__all__ = ["PhantomTicTacToe"]

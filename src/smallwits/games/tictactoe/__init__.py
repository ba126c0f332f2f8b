"""Tic-tac-toe."""

from smallwits.games.tictactoe.rules import TicTacToe

__all__ = ["TicTacToe"]

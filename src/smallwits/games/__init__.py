"""The rules of two-player games without chance or hidden information."""

from smallwits.games.game import Game, Rules, State
from smallwits.games.tictactoe import TicTacToe

__all__ = ["Game", "Rules", "State", "TicTacToe"]

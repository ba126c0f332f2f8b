"""The rules of two-player games without chance or hidden information."""

from smallwits.games.connect4 import ConnectFour
from smallwits.games.game import Game, Rules, State
from smallwits.games.tictactoe import TicTacToe

__all__ = ["ConnectFour", "Game", "Rules", "State", "TicTacToe"]

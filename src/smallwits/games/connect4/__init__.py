"""Connect Four."""

from smallwits.games.connect4.encoding import Columns
from smallwits.games.connect4.rules import ConnectFour

__all__ = ["Columns", "ConnectFour"]

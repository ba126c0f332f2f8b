"""Connect Four."""

from smallwits.games.connect4.encoding import Columns
from smallwits.games.connect4.rules import ConnectFour
from smallwits.games.connect4.threats import Threats

__all__ = ["Columns", "ConnectFour", "Threats"]

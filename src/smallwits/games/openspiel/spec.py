"""What shared code needs to know about OpenSpiel's games."""

from dataclasses import replace

from smallwits.core.diagram import Diagram
from smallwits.games import default
from smallwits.games.openspiel.rules import OpenSpielGame
from smallwits.outside.openspiel import OpenSpielAdapter

ITSELF = OpenSpielAdapter(
    lambda game: game.name, lambda game, position: game.positions.line_to(position.state)
)

SPEC = replace(
    default.SPEC,
    game_class=OpenSpielGame,
    default_agent=lambda game, command: "random" if game.large else "perfect",
    interfaces={"openspiel": ITSELF},  # Its cells are no marks, so PettingZoo has no planes.
    diagram=Diagram,
    warning=lambda game: None,  # The rules are not the user's to mend.
)

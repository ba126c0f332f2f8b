"""The `GameSpec` of `game=openspiel`."""

from dataclasses import replace

from smallwits.core.diagram import Diagram
from smallwits.games import default, extensive
from smallwits.games.openspiel.rules import OpenSpielGame
from smallwits.outside.openspiel import OpenSpielAdapter

ADAPTER = OpenSpielAdapter(
    lambda game: game.name, lambda game, position: game.positions.line_to(position.state)
)

SPEC = replace(
    default.SPEC,
    game_class=OpenSpielGame,
    default_agent=lambda game, command: "random" if game.large else "perfect",
    # There is no PettingZoo interface, since the cells are not X and O marks to make planes from.
    interfaces={"openspiel": ADAPTER},
    diagram=Diagram,
    # Warnings about the rules are off, since the user cannot change OpenSpiel's code.
    warning=lambda game: None,
    if_extensive=replace(
        extensive.SPEC, game_class=OpenSpielGame, interfaces={"openspiel": ADAPTER}
    ),
)

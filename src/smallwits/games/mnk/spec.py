"""The `GameSpec` of the m,n,k games."""

from dataclasses import replace

from smallwits.games import default
from smallwits.games.mnk.rules import MNK
from smallwits.games.squares import InARow
from smallwits.games.stones import line_to
from smallwits.outside.openspiel import OpenSpielAdapter


def _openspiel_name(game: MNK) -> str:
    name = f"mnk(m={game.columns},n={game.rows},k={game.k})"
    return f"misere(game={name})" if game.misere else name


SPEC = replace(
    default.LADDER,
    game_class=MNK,
    boards={
        "Misère tic-tac-toe": {"misere": True},
        "Three in a row 4x4": {"rows": 4, "columns": 4},
        "Four in a row 4x4": {"rows": 4, "columns": 4, "k": 4},
    },
    diagram=lambda game: InARow(game, f"{game.k} in a row {'loses' if game.misere else 'wins'}."),
    interfaces=default.INTERFACES | {"openspiel": OpenSpielAdapter(_openspiel_name, line_to)},
)

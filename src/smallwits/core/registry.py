"""The list of built-in games. It names their packages, and imports one only when asked for it."""

from importlib import import_module

from smallwits.core.errors import UserError, one_of
from smallwits.core.game import BaseGame, is_extensive
from smallwits.core.spec import GameSpec

GAMES = {
    "tictactoe": "smallwits.games.tictactoe",
    "connect4": "smallwits.games.connect4",
    "cribbage": "smallwits.cribbage",
    "hexapawn": "smallwits.games.hexapawn",
    "mnk": "smallwits.games.mnk",
    "hex": "smallwits.games.hex",
    "dots_and_boxes": "smallwits.games.dots_and_boxes",
    "pig": "smallwits.games.pig",
    "kuhn": "smallwits.games.kuhn",
    "leduc": "smallwits.games.leduc",
    "liars_dice": "smallwits.games.liars_dice",
    "phantom_tictactoe": "smallwits.games.phantom_tictactoe",
    "dark_hex": "smallwits.games.dark_hex",
    "pegging": "smallwits.games.pegging",
    "openspiel": "smallwits.games.openspiel",
}
"""Each game's package. Its `spec.SPEC` tells shared code about the game's agents and solver."""
DEFAULT_GAME = next(iter(GAMES))
USERS_GAMES = "smallwits.games.default"


def spec_named(name: str) -> GameSpec:
    if name not in GAMES:
        raise UserError(f"there is no game {name}; choose {one_of(GAMES)}")
    return import_module(f"{GAMES[name]}.spec").SPEC


def name_of(game: BaseGame) -> str | None:
    """The name of the built-in game that `game` is an instance of, or None for a user's own."""
    homes = [f"{cls.__module__}." for cls in type(game.as_written).__mro__]
    found = (n for home in homes for n, package in GAMES.items() if home.startswith(f"{package}."))
    return next(found, None)


def spec_of(game: BaseGame) -> GameSpec:
    name = name_of(game)
    spec = spec_named(name) if name else import_module(USERS_GAMES).SPEC
    return spec.if_extensive if spec.if_extensive and is_extensive(game) else spec


def built_in_name(game: BaseGame) -> str | None:
    """Like `name_of`, but None for a subclass, whose rules may differ."""
    return name_of(game) if type(game.as_written) is spec_of(game).game_class else None

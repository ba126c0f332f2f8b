"""The list of built-in games. It names their packages, and imports one only when asked for it."""

GAMES = {
    "tictactoe": "smallwits.games.tictactoe",
    "connect4": "smallwits.games.connect4",
    "cribbage": "smallwits.cribbage",
}
"""Each package's `spec.SPEC` is its record. The first is the game when nothing says which."""
ANY_BOARD_GAME = "smallwits.games.default"


def spec_named(name: str) -> GameSpec:
    if name not in GAMES:
        raise UserError(f"there is no game {name}; choose {one_of(GAMES)}")
    return import_module(f"{GAMES[name]}.spec").SPEC


def name_of(game: BaseGame[Any]) -> str | None:
    """That of the built-in game which it is, or is a subclass of."""
    homes = [f"{cls.__module__}." for cls in type(game).__mro__]
    found = (n for home in homes for n, package in GAMES.items() if home.startswith(f"{package}."))
    return next(found, None)


def spec_of(game: BaseGame[Any]) -> GameSpec:
    name = name_of(game)
    return spec_named(name) if name else import_module(ANY_BOARD_GAME).SPEC

"""`check_game` for an extensive game.

Walking a game checks its chances and its legal moves, and solving it checks that it recalls and
ends. A game that is too large for those gets the same checks on random games.
"""

import torch

from smallwits.core.errors import UserError
from smallwits.core.game import Game, State, class_name, information_states
from smallwits.solvers.extensive.moves import random_plies
from smallwits.solvers.extensive.solution import forgetful, solution_of
from smallwits.solvers.extensive.walk import (
    SUM_TOLERANCE,
    survey_of,
    telltale_moves,
    wrong_chances,
)
from smallwits.solvers.limits import GameTooLargeError

RANDOM_GAMES = 2000


def check_extensive(game: Game) -> None:
    """Raises UserError, naming the first rule that the game breaks."""
    try:
        solution_of(game)
    except GameTooLargeError:
        _check_random_games(game)
    game.render(survey_of(game).decisions[-1:])


def _check_random_games(game: Game) -> None:
    found = survey_of(game)
    if beyond := found.traits._replace(hidden=found.surely_hides).beyond(game.traits):
        raise UserError(f"{class_name(game)} has {beyond}; say so in its `traits`")
    first_seen: dict[tuple[int, ...], tuple[State, list[bool], object]] = {}
    latest: dict[tuple[int, int], object] = {}
    """By game and player: their last information state and move."""
    for ply in random_plies(game, RANDOM_GAMES):
        if len(at_chance := ply.states[ply.players == 0]):
            totals = game.chance(at_chance)[1].sum(1)
            row = (totals - 1).abs().argmax()
            if abs(totals[row] - 1) > 10 * SUM_TOLERANCE:
                raise wrong_chances(game, at_chance[row].tolist(), float(totals[row]))
        decides = ply.players[ply.going] != 0
        if not (game.traits.hidden and decides.any()):
            continue
        games, states = ply.games[ply.going][decides], ply.states[ply.going][decides]
        columns = (
            games,
            ply.moves[decides],
            information_states(game, states),
            game.legal_moves(states),
        )
        for state, number, move, key, legal in zip(
            states[:, None], *(it.tolist() for it in columns), strict=True
        ):
            before = latest.get((number, key[0]))
            other, its_legal, its_before = first_seen.setdefault(tuple(key), (state, legal, before))
            if legal != its_legal:
                raise telltale_moves(game, torch.cat([other, state]))
            if before != its_before and found.surely_hides:
                raise forgetful(game, state)
            latest[number, key[0]] = key, move

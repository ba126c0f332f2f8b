"""Random games, and checks that refuse rules for which exact figures would be false.

Such rules involve chance, never end, or have outcomes other than a win, a draw or a loss.
"""

from collections.abc import Iterator

import torch
from torch import Tensor

from smallwits.core.errors import UserError
from smallwits.core.game import Game, State, class_name, results
from smallwits.solvers.limits import NoTableError, endless

SAMPLE, SAMPLE_GAMES = 3_000, 20
"""`checked_sample` aims at SAMPLE positions, from at least SAMPLE_GAMES games."""
TRIALS = 20_000
"""How many rows `check_no_chance` puts in one batch, to catch a rule that is rarely random."""
CALLS, ROWS_PER_CALL = 300, 100
"""`check_no_chance` also repeats small calls, to catch a rule that is random once per batch."""


def random_games(game: Game, games: int) -> Iterator[State]:
    """Plays random games from a fixed seed. For each ply, yields the games that reach it."""
    generator, state = torch.Generator().manual_seed(0), game.initial(games, "cpu")
    for _ in range(game.max_length + 1):
        yield state
        legal = game.legal_moves(state.clone())
        if not (going := legal.any(1)).any():
            return
        state = game.step(state[going], random_moves(legal[going], generator))


def random_moves(legal: Tensor, generator: torch.Generator) -> Tensor:
    return torch.rand(legal.shape, generator=generator).where(legal, -1).argmax(1)


def checked_sample(game: Game) -> State:
    """Checks the rules in the positions of some random games, and gives those positions."""
    plies = list(random_games(game, max(SAMPLE_GAMES, SAMPLE // game.max_length)))
    states = torch.cat(plies)
    check_rules(game, states)
    if not game.finished(plies[-1]).all():
        raise endless(game)
    return states


def check_rules(game: Game, states: State) -> None:
    check_no_chance(game, states)
    results(game, states)
    if (game.player(states)[~game.finished(states)].float().abs() != 1).any():
        raise UserError(f"{class_name(game)}.player must give +1 for X and -1 for O")


def check_no_chance(game: Game, states: State) -> None:
    """Refuses a random `initial` or `step`: a table would store one outcome as the only one."""
    rows, moves = game.legal_moves(states).nonzero().T
    copies = max(2, TRIALS // max(len(rows), 1))  # A rare random event takes many tries to show.
    some = slice(None, None, len(rows) // ROWS_PER_CALL + 1)
    repeated = [
        ("initial", game.initial(TRIALS, "cpu")),
        ("step", game.step(states[rows.repeat(copies)], moves.repeat(copies)).reshape(copies, -1)),
        # A rule may draw one random number for its whole batch, so compare separate calls too.
        ("initial", torch.stack([game.initial(1, "cpu") for _ in range(CALLS)])),
        ("step", torch.stack([game.step(states[rows[some]], moves[some]) for _ in range(CALLS)])),
    ]
    for rule, tries in repeated:
        if not (tries == tries[0]).all():
            raise NoTableError(
                f"{class_name(game)}.{rule} gives different positions for the same arguments,"
                " as if it drew random numbers; only a game without chance can be solved or"
                " audited, so take the chance out"
            )

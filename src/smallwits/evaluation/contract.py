"""`check_game`: tests a game against the `Game` contract, in positions that play reaches."""

from collections.abc import Hashable, Iterator
from contextlib import suppress

import torch
from torch import Tensor

from smallwits.core.errors import UserError
from smallwits.core.game import Game, State, class_name, is_extensive
from smallwits.core.plain_game import PlainGame
from smallwits.evaluation.extensive.contract import check_extensive
from smallwits.plain.game import batched
from smallwits.solvers.graph import state_graph
from smallwits.solvers.limits import GameTooLargeError
from smallwits.solvers.soundness import check_no_chance, random_games
from smallwits.solvers.stale import UNHASHABLE, forget_if_changed
from smallwits.solvers.symmetry import wrong_symmetry
from smallwits.solvers.tables import table_of

RANDOM_GAMES = 500
TRIED_ALONE = 50
"""How many positions are also given to the rules one at a time, to compare with a batch."""


def check_game(game: Game | PlainGame) -> None:
    """Raises ValueError, naming the first rule that the game breaks.

    It tries every position of a small game, and random games of a larger one.
    """
    if not isinstance(game := batched(game), Game):
        raise UserError(f"{game!r:.60} is not a game; give an instance, as in check_game(MyGame())")
    forget_if_changed(game)
    if is_extensive(game):
        check_extensive(game)
        return
    for broken in _broken_rules(game):
        raise UserError(f"{class_name(game)}.{broken}")


def training_warning(game: Game) -> str | None:
    """A quick `check_game` on random games only. It gives the first broken rule, or None."""
    with suppress(UserError):  # Raised for a game with chance, which can still be trained on.
        for broken in _broken_rules(game, whole=False):
            return f"{class_name(game)}.{broken}"
    return None


def _broken_rules(game: Game, whole: bool = True) -> Iterator[str]:
    """Yields a message per broken rule. Use only the first: later checks assume earlier ones."""
    if not isinstance(game, Hashable):
        yield UNHASHABLE
    for name in ("num_moves", "max_length"):
        if not isinstance(value := getattr(game, name, None), int) or value < 1:
            yield f"{name} is {value}; set it to a whole number, 1 or more"
    opening = game.initial(game.num_moves + 1, "cpu")
    if not _has_shape(opening, game.num_moves + 1, None) or opening.is_floating_point():
        yield "initial must give an integer tensor of shape [batch, width]"
    yield from _shapes(game, opening)
    if not (game.player(opening) == 1).all():
        yield "player must give +1 for the initial position, as X (+1) is to move first"
    if game.finished(opening).any():
        yield "initial must give a position with a legal move"
    check_no_chance(game, opening[:1])
    plies = list(random_games(game, RANDOM_GAMES))
    states = torch.cat(plies)
    yield from _purity(game, states)
    check_no_chance(game, states)
    yield from _values(game, states)
    if not game.finished(plies[-1]).all():
        yield f"max_length is {game.max_length}, and a game can last longer; raise it"
    if whole:
        with suppress(GameTooLargeError):
            states = state_graph(game).states
            table_of(game)  # Solving raises an error if any game outlasts max_length.
            yield from _values(game, states)
    yield from _symmetries(game, states)
    yield from _aliasing(game, states)
    if (cells := game.cells(states).float()).ne(cells.sign()).any():
        yield "cells must be +1, 0 or -1, as most encodings see only signs; give each count a cell"
    if not isinstance(game.render(opening[:1]), str):
        yield "render must give one position as a string"


def _shapes(game: Game, state: State) -> Iterator[str]:
    batch, legal = len(state), game.legal_moves(state)
    if not _has_shape(legal, batch, game.num_moves) or legal.dtype != torch.bool:
        yield "legal_moves must give a bool tensor of shape [batch, num_moves]"
    for name in ("player", "outcome", "finished"):
        if not _has_shape(getattr(game, name)(state), batch):
            yield f"{name} must give a tensor of shape [batch]"
    if not game.outcome(state).is_floating_point():
        yield "outcome must give floats; add .float()"
    if not _has_shape(game.cells(state), batch, None):
        yield "cells must give a tensor of shape [batch, cells]"
    after = game.step(state.clone(), legal.byte().argmax(1))
    if not _has_shape(after, *state.shape) or after.dtype != state.dtype:
        yield "step must give states of the shape and dtype that it was given"


def _purity(game: Game, states: State) -> Iterator[str]:
    going = states[~game.finished(states.clone())]
    moves = game.legal_moves(going.clone()).byte().argmax(1)
    for name in ("step", "player", "legal_moves", "outcome", "cells"):
        given = going.clone()
        getattr(game, name)(given, *([moves] if name == "step" else []))
        if not torch.equal(given, going):
            yield f"{name} changes the state that it is given; work on a clone"
    try:
        game.successors(states)
    except Exception as error:
        yield f"step fails on an illegal move ({error!r}); give any row for one: it is not used"


def _values(game: Game, states: State) -> Iterator[str]:
    over, outcomes = game.finished(states), game.outcome(states)
    players = game.player(states).float()
    faults = {
        "player must be +1 or -1, even once the game is over": players.abs() != 1,
        "outcome must be +1, 0 or -1": outcomes != outcomes.sign(),
        "legal_moves must be all False once a player has won": ~over & (outcomes != 0),
        "finished must be True just where there is no legal move": (
            over == game.legal_moves(states).any(1)
        ),
    }
    for rule, wrong in faults.items():
        if wrong.any():
            yield f"{rule}, and is not in the state {states[wrong][0].tolist()}"
    some = states[:: len(states) // TRIED_ALONE + 1]
    for name in ("player", "legal_moves", "outcome", "cells", "successors"):
        rule = getattr(game, name)
        if not torch.equal(rule(some), torch.cat([rule(row[None]) for row in some])):
            rule_name = "step" if name == "successors" else name
            yield f"{rule_name} depends on the rest of its batch; work on each row alone"


def _symmetries(game: Game, states: State) -> Iterator[str]:
    if (i := wrong_symmetry(game, states)) is not None:
        yield (
            f"symmetries is wrong in symmetry {i}: it must keep the outcome and the player, and"
            f" applying it and then making move m must equal making move moves[{i}, m] and then"
            " applying it"
        )


def _aliasing(game: Game, states: State) -> Iterator[str]:
    """States with the same cells and player must play alike, or no network could learn the game."""
    states = states[_first_equal(states).unique()]
    first = _first_equal(_view(game, states) + 0.0)  # Adding turns -0.0 into 0.0.
    repeats = (first != torch.arange(len(states))).nonzero()[:, 0]
    one, other = states[first[repeats]], states[repeats]
    if len(repeats) and (differs := (_future(game, one) != _future(game, other)).any(1)).any():
        yield (
            f"cells and player are the same for the states {one[differs][0].tolist()} and"
            f" {other[differs][0].tolist()}, which play differently, so a network cannot tell"
            " them apart; show the difference in cells"
        )


def _view(game: Game, states: State) -> Tensor:
    """Everything that a network can see of each state."""
    return torch.cat([game.cells(states), game.player(states)[:, None]], dim=1).double()


def _future(game: Game, states: State) -> Tensor:
    """Each state's legal moves and outcome, and the `_view` after each move, as one row."""
    after = _view(game, game.successors(states).flatten(0, 1)).view(len(states), -1)
    return torch.cat([game.legal_moves(states), game.outcome(states)[:, None], after], dim=1)


def _first_equal(rows: Tensor) -> Tensor:
    """[rows]: the index of the first row that equals each."""
    first: dict[bytes, int] = {}
    return torch.tensor([first.setdefault(row.tobytes(), i) for i, row in enumerate(rows.numpy())])


def _has_shape(value: object, *shape: int | None) -> bool:
    """Whether `value` is a tensor of that shape. None in `shape` matches any size."""
    return (
        isinstance(value, Tensor)
        and value.dim() == len(shape)
        and all(size in (None, actual) for size, actual in zip(shape, value.shape, strict=True))
    )

"""The base of the phantom games' specs."""

from dataclasses import replace

import torch

from smallwits.core.game import SEATS, State
from smallwits.core.spec import Large
from smallwits.games import extensive
from smallwits.games.phantom.form import PhantomForm
from smallwits.games.phantom.rules import (
    MOVER,
    ORDER,
    OTHERS_ORDER,
    TRY_BITS,
    TRY_MASK,
    PhantomGame,
)
from smallwits.outside.function import Position
from smallwits.solvers.extensive.large import large_form_of


def line_to(game: PhantomGame, position: Position) -> list[int]:
    """For OpenSpiel's agents: both players' tries, in the order in which they were made."""
    own, others = (_tries(int(position.state[it])) for it in (ORDER, OTHERS_ORDER))
    waiting = [own, others][:: position.state[MOVER]]
    line: list[int] = []
    while waiting[0]:
        is_free = waiting[0][0] not in line
        line.append(waiting[0].pop(0))
        if is_free:
            waiting.reverse()
    return line


def _tries(order: int) -> list[int]:
    return [(order & TRY_MASK) - 1, *_tries(order >> TRY_BITS)] if order else []


def masked(game: PhantomGame, state: State) -> State:
    form, found = large_form_of(game), torch.empty_like(state)
    assert form
    for sign in SEATS.values():
        rows = game.player(state) == sign
        found[rows] = form.examples(sign, form.numbers(sign, state[rows]))
    return found


SPEC = replace(extensive.LARGE, large=Large(PhantomForm.of, masked))

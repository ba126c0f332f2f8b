"""The moves from a batch of states, whether a player makes them or chance does."""

from collections.abc import Iterator
from typing import NamedTuple

import torch
from torch import Tensor

from smallwits.core.game import Rules, State
from smallwits.core.traits import LONGEST


class Branches(NamedTuple):
    """One entry for each legal move and each possible outcome of chance, ordered by state."""

    rows: Tensor
    moves: Tensor
    chances: Tensor
    """The outcome's probability. It is 1 for a player's move."""

    @classmethod
    def of(cls, rules: Rules, state: State, players: Tensor) -> "Branches":
        rows, moves = rules.legal_moves(state).nonzero().T
        found = cls(rows, moves, torch.ones(len(rows), dtype=torch.double))
        if not len(at_chance := (players == 0).nonzero()[:, 0]):
            return found
        outcomes, chances = rules.chance(state[at_chance])
        rows, columns = chances.nonzero().T
        by_chance = at_chance[rows], outcomes[rows, columns].long(), chances[rows, columns].double()
        both = [*map(torch.cat, zip(found, by_chance, strict=True))]
        order = both[0].argsort(stable=True)
        return cls(*(column.index_select(0, order) for column in both))


def draw(weights: Tensor, uniforms: Tensor) -> Tensor:
    """[batch]: a column of each row, in proportion to its weight. `uniforms` are in (0, 1]."""
    cumulative = weights.cumsum(1)
    points = uniforms[:, None].to(weights.dtype) * cumulative[:, -1:]
    return torch.searchsorted(cumulative, points)[:, 0]


def draw_outcomes(rules: Rules, state: State, uniforms: Tensor) -> Tensor:
    """[batch]: chance's move, in states where it is to move."""
    outcomes, chances = rules.chance(state)
    return outcomes.gather(1, draw(chances, uniforms)[:, None])[:, 0].long()


class Ply(NamedTuple):
    """The games of a batch that have reached one ply."""

    games: Tensor
    states: State
    players: Tensor
    going: Tensor
    moves: Tensor
    """The move made next in each game that is `going`."""


def random_plies(rules: Rules, games: int, longest: int = LONGEST) -> Iterator[Ply]:
    """Plays random games from a fixed seed. Chance's rare outcomes are as likely as its others."""
    generator = torch.Generator().manual_seed(0)
    numbers, state = torch.arange(games), rules.initial(games, "cpu")
    for _ in range(longest):
        branches = Branches.of(rules, state, players := rules.player(state))
        counts = branches.rows.bincount(minlength=len(state))
        offsets = (torch.rand(len(state), generator=generator, dtype=torch.double) * counts).long()
        moves = branches.moves[(counts.cumsum(0) - counts + offsets)[going := counts > 0]]
        yield Ply(numbers, state, players, going, moves)
        if not going.any():
            return
        numbers, state = numbers[going], rules.step(state[going], moves)

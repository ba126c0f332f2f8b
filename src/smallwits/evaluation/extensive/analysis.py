"""`analyze` in an extensive game: how the agent and the equilibrium play one situation."""

from contextlib import suppress
from dataclasses import dataclass
from math import isnan, nan
from typing import NamedTuple

import numpy as np
from torch import Tensor

from smallwits.core.agent import Agent
from smallwits.core.game import Game, State, information_states, seat_name
from smallwits.solvers.extensive import sweeps
from smallwits.solvers.extensive.large import has_large_form, masked
from smallwits.solvers.extensive.moves import random_plies
from smallwits.solvers.extensive.solution import Solution, solution_of
from smallwits.solvers.limits import NoTableError

SLIP = 1e-9


class Move(NamedTuple):
    move: int
    name: str
    probability: float
    """The agent's."""
    equilibrium: float
    value: float
    """The mover's expected result, if both then play the equilibrium. NaN in an unsolved game."""


@dataclass(frozen=True, repr=False)
class ExtensiveAnalysis:
    situation: str
    seat: str
    moves: list[Move]
    by_name: bool

    def __repr__(self) -> str:
        names = [it.name if self.by_name else f"{it.move} {it.name}" for it in self.moves]
        width = max(4, *map(len, names))
        rows = [("move", "its chance", "equilibrium", "value")] + [
            (name, *("-" if isnan(it) else f"{it:z.3f}" for it in move[2:]))
            for name, move in zip(names, self.moves, strict=True)
        ]
        if isnan(self.moves[0].equilibrium):  # The game has not been solved.
            rows = [row[:2] for row in rows]
        table = (f"{name:<{width}}" + "".join(f"{it:>13}" for it in rest) for name, *rest in rows)
        return "\n".join([self.situation, f"\n{self.seat} to move\n", *table])


def analyze(agent: Agent, position: object = None) -> ExtensiveAnalysis:
    """`position` is what a player observes. By default it is the first decision of some game."""
    game = agent.game
    if isinstance(position, Tensor):
        state = position.reshape(1, -1)
    else:
        state = _first_decision(game) if position is None else game.parse_unfinished(position)
    state = masked(game, state)
    moves = game.legal_moves(state)[0].nonzero()[:, 0].tolist()
    policy, sound = agent.policy(state)[0].tolist(), [(nan, nan)] * len(moves)
    if not has_large_form(game):
        with suppress(NoTableError):
            sound = _equilibrium_at(game, solution_of(game), state)
    return ExtensiveAnalysis(
        game.render(state),
        seat_name(game.player(state).item()),
        [
            Move(move, game.move_name(state, move), policy[move], *figures)
            for move, figures in zip(moves, sound, strict=True)
        ],
        game.shows_only_names,
    )


def _first_decision(game: Game) -> State:
    return next(
        ply.states[:1] for ply in random_plies(game, 100) if ply.players[0] and ply.going[0]
    )


def _equilibrium_at(game: Game, solution: Solution, state: State) -> list[tuple[float, float]]:
    """Each legal move's probability, and its mean value over what may be hidden."""
    graph, policy, edges = solution.graph, solution.equilibrium.policy, solution.graph.edges
    information = int(graph.information.nodes(information_states(game, state)))
    nodes, slots = np.flatnonzero(graph.information_of == information), graph.slots[information:]
    sign, beliefs = edges.players[nodes[0]], np.ones(1)
    if len(nodes) > 1:
        # The mover's own moves are the same to every node, so any that reach them will do.
        # Where the opponent's equilibrium never leads, it is taken to have slipped at random.
        reaching = np.where(graph.slot_players == sign, 1, policy + SLIP)
        beliefs = sweeps.visits(edges, graph.components, sweeps.edge_weights(edges, reaching))[
            nodes
        ]
    after = edges.children[edges.first[nodes, None] + np.arange(slots[1] - slots[0])]
    totals = sign * beliefs @ solution.equilibrium.values[after]
    values = totals / beliefs.sum()
    return [*zip(policy[slots[0] : slots[1]].tolist(), values.tolist(), strict=True)]

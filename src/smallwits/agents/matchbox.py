"""A MENACE agent: a box of beads per position, and a move sampled in proportion to its beads."""

from dataclasses import dataclass

import torch
from torch import Tensor

from smallwits.core.agent import Agent, argmax_mask, normalize
from smallwits.core.game import Game, State
from smallwits.solvers.graph import state_graph


@dataclass(frozen=True)
class BoxIndex:
    """Maps each position to its matchbox, and each move to its colour of bead."""

    box: Tensor
    """[nodes]: the node whose box is used. With symmetry, that is the canonical position."""
    colour: Tensor
    """[nodes, moves]: the number of the corresponding move in the box's own position."""

    @classmethod
    def of(cls, game: Game, symmetry: bool) -> "BoxIndex":
        graph = state_graph(game)
        if not symmetry:
            return cls(
                torch.arange(len(graph)), torch.arange(game.num_moves).expand(len(graph), -1)
            )
        canonical = game.canonical(graph.states)[0]
        variants, originals = game.symmetries(graph.states)
        # A board that is itself symmetric maps to its canonical form by several symmetries. The
        # moves that those exchange are equivalent, so they share the lowest of their colours.
        reaches_box = (variants == canonical[:, None]).all(2, keepdim=True)
        colours = torch.where(reaches_box, originals.argsort(1), game.num_moves).amin(1)
        return cls(graph.nodes(canonical), colours)


@dataclass
class MatchboxAgent(Agent):
    game: Game
    index: BoxIndex
    beads: Tensor
    """[nodes, moves]: the number of beads of each colour in each box."""
    score_name = "beads"
    best_name = "its fullest colour"
    drawn_name = "a drawn bead"

    def scores(self, state: State) -> Tensor:
        nodes = state_graph(self.game).nodes(state)
        return self.beads[self.index.box[nodes, None], self.index.colour[nodes]]

    def best_moves(self, state: State) -> Tensor:
        return argmax_mask(self.scores(state).double(), self.game.legal_moves(state))

    def policy(self, state: State) -> Tensor:
        beads, legal = self.scores(state), self.game.legal_moves(state)
        # An empty box picks uniformly among its colours. Moves of one colour split its probability.
        beads = beads.where(beads.any(1, keepdim=True), legal).double()
        colours = self.index.colour[state_graph(self.game).nodes(state)]
        return normalize(beads / (colours[:, :, None] == colours[:, None]).sum(2))

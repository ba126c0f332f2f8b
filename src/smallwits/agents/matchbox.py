"""An agent that draws a bead from the box for the position."""

from dataclasses import dataclass

import torch
from torch import Tensor

from smallwits.core.agent import Agent, argmax_mask, normalize
from smallwits.core.game import Game, State
from smallwits.solvers.graph import state_graph


@dataclass(frozen=True)
class Shelf:
    """Which box and colour stand for each position and move. Boxes are numbered as nodes are."""

    box: Tensor
    """[nodes]"""
    colour: Tensor
    """[nodes, moves]: a move of the box's own position."""

    @classmethod
    def of(cls, game: Game, symmetry: bool) -> "Shelf":
        graph = state_graph(game)
        if not symmetry:
            return cls(
                torch.arange(len(graph)), torch.arange(game.num_moves).expand(len(graph), -1)
            )
        canonical = game.canonical(graph.states)[0]
        images, originals = game.symmetries(graph.states)
        # A symmetric board reaches its box in several ways. Moves that they swap share a colour.
        reaches_box = (images == canonical[:, None]).all(2, keepdim=True)
        colours = torch.where(reaches_box, originals.argsort(1), game.num_moves).amin(1)
        return cls(graph.nodes(canonical), colours)


@dataclass
class MatchboxAgent(Agent):
    game: Game
    shelf: Shelf
    beads: Tensor
    """[nodes, moves], by box and colour."""
    score_name = "beads"
    best_name = "its fullest colour"
    drawn_name = "a drawn bead"

    def scores(self, state: State) -> Tensor:
        nodes = state_graph(self.game).nodes(state)
        return self.beads[self.shelf.box[nodes, None], self.shelf.colour[nodes]]

    def best_moves(self, state: State) -> Tensor:
        return argmax_mask(self.scores(state).double(), self.game.legal_moves(state))

    def policy(self, state: State) -> Tensor:
        beads, legal = self.scores(state), self.game.legal_moves(state)
        # An empty box treats its colours alike, and a colour's moves share its chance.
        beads = beads.where(beads.any(1, keepdim=True), legal).double()
        colours = self.shelf.colour[state_graph(self.game).nodes(state)]
        return normalize(beads / (colours[:, :, None] == colours[:, None]).sum(2))

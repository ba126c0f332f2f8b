"""Choosing a move by the value of its afterstate: the position that the move leads to."""

from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor, nn

from smallwits.agents.positions import EncodedPositions, ValueFunction
from smallwits.core.agent import Agent, argmax_mask, normalize
from smallwits.core.encoding import Encoding
from smallwits.core.game import Game, Rules, State
from smallwits.solvers.simulator import Simulator


def afterstate_values(rules: Rules, value: ValueFunction, state: State) -> Tensor:
    """Value of each move for the player making it: [batch, moves], -inf where illegal."""
    values = value(rules.successors(state).flatten(0, 1)).view(len(state), rules.num_moves)
    return torch.where(rules.legal_moves(state), values * rules.player(state)[:, None], -torch.inf)


@dataclass
class AfterstateAgent(Agent):
    """Plays the move whose resulting position its network values most."""

    game: Game
    encoding: Encoding
    network: nn.Module
    finished_by_rules: bool
    """If True, a finished game's value is its outcome, and not the network's estimate."""
    device: torch.device
    score_name = "value"

    def __post_init__(self) -> None:
        self.effort = self.game.num_moves

    @cached_property
    def positions(self) -> EncodedPositions:
        return EncodedPositions(self.encoding, Simulator.fastest(self.game, self.device))

    @torch.no_grad()
    def value(self, state: State) -> Tensor:
        """[batch]: the value for X, from -1 to 1. In a small game, `state` holds node numbers."""
        rules = self.positions.rules
        if not self.finished_by_rules:
            return self.predict(state)
        going, outcomes = ~rules.finished(state), rules.outcome(state)
        if rules.traits.payoffs:
            outcomes = outcomes / rules.stake
        if not state.is_cpu or torch.compiler.is_compiling():  # These need shapes that are fixed.
            return torch.where(going, self.predict(state), outcomes)
        # In a batch of games most rows may be finished, and skipping them halves the cost of play.
        return (
            outcomes.masked_scatter(going, self.predict(state[going])) if going.any() else outcomes
        )

    def predict(self, state: State) -> Tensor:
        return self.positions.predict(self.network, state)

    def scores(self, state: State) -> Tensor:
        """The same values as `afterstate_values`, with less work: illegal moves are skipped."""
        rules = self.positions.rules
        before = self.positions.simulator.from_game(state.to(self.device))
        legal = rules.legal_moves(before)
        rows, moves = legal.nonzero().T
        values = self.value(rules.step(before[rows], moves)) * rules.player(before)[rows]
        scores = values.new_full(legal.shape, -torch.inf).masked_scatter(legal, values)
        return scores.to(state.device)

    def policy(self, state: State) -> Tensor:
        return normalize(argmax_mask(self.scores(state), self.game.legal_moves(state)))

    def as_traceable(self) -> Agent | None:
        return TraceableAgent(
            self.game, self.encoding, self.network, self.finished_by_rules, self.device
        )


class TraceableAgent(AfterstateAgent):
    """The form that is exported to ONNX: it uses no state graph, and no data-dependent shapes."""

    def __post_init__(self) -> None:
        self.positions = EncodedPositions(self.encoding, Simulator(self.game))

    def scores(self, state: State) -> Tensor:
        return afterstate_values(self.game, self.value, state)

"""Choosing a move by the value of the position that it leads to."""

from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor, nn

from smallwits.agents.positions import Positions, TabulatedPositions, ValueFunction
from smallwits.core.agent import Agent, argmax_mask, normalize
from smallwits.core.encoding import Encoding
from smallwits.core.game import Game, Rules, State
from smallwits.solvers.graph import state_graph
from smallwits.solvers.limits import NoTableError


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
    device: torch.device
    score_name = "value"

    def __post_init__(self) -> None:
        self.effort = self.game.num_moves

    @cached_property
    def positions(self) -> Positions:
        try:
            return TabulatedPositions(self.encoding, state_graph(self.game).to(self.device))
        except NoTableError:
            return Positions(self.encoding)

    @torch.no_grad()
    def value(self, state: State) -> Tensor:
        """The value for X of states of `positions.rules`."""
        rules, predicted = self.positions.rules, self.positions.predict(self.network, state)
        if not self.finished_by_rules:
            return predicted
        return torch.where(rules.finished(state), rules.outcome(state), predicted)

    def scores(self, state: State) -> Tensor:
        """As `afterstate_values`, which values illegal moves too so that a GPU need not wait."""
        rules, own = self.positions.rules, self.positions.from_game(state.to(self.device))
        legal = rules.legal_moves(own)
        rows, moves = legal.nonzero().T
        values = self.value(rules.step(own[rows], moves)) * rules.player(own)[rows]
        scores = values.new_full(legal.shape, -torch.inf).masked_scatter(legal, values)
        return scores.to(state.device)

    def policy(self, state: State) -> Tensor:
        return normalize(argmax_mask(self.scores(state), self.game.legal_moves(state)))

    def as_traceable(self) -> Agent | None:
        return TraceableAgent(
            self.game, self.encoding, self.network, self.finished_by_rules, self.device
        )


class TraceableAgent(AfterstateAgent):
    """With no table, and the same steps for every position."""

    def __post_init__(self) -> None:
        self.positions = Positions(self.encoding)

    def scores(self, state: State) -> Tensor:
        return afterstate_values(self.game, self.value, state)

"""A round of games in step, against itself or a fixed opponent, as a list of decisions."""

from collections.abc import Callable
from typing import TypeAlias

import torch
from torch import Tensor

from smallwits.core.agent import Agent
from smallwits.core.game import Game, Rules, State
from smallwits.learners.model_free.decisions import Round
from smallwits.learners.model_free.lookup import play_by_lookup
from smallwits.solvers.graph import StateGraph, state_graph
from smallwits.solvers.limits import NoTableError

Policy: TypeAlias = Callable[[State], Tensor]
"""Positions -> [batch, moves] weights, in proportion to which a move is drawn."""


class Arena:
    """Where a learner plays. In a small game its states are the nodes of the state graph."""

    def __init__(self, game: Game, device: str, opponent: Agent | None, seats: list[int]) -> None:
        """Against an opponent, the learner takes each of `seats` in turn."""
        self.game, self.device, self.seats = game, device, torch.tensor(seats, device=device)
        try:
            self.rules: Rules = state_graph(game).to(device)
        except NoTableError:
            self.rules = game
        self.opponent = (
            self.tabulated(lambda s: opponent.policy(s.cpu()).to(device)) if opponent else None
        )

    def tabulated(self, function: Callable[[State], Tensor]) -> Callable[[State], Tensor]:
        """A function of the game's unfinished states, as one of the arena's."""
        if not isinstance(graph := self.rules, StateGraph):
            return function
        table, row_of = (
            function(graph.states[~graph.is_finished]),
            (~graph.is_finished).cumsum(0) - 1,
        )
        return lambda nodes: table.index_select(0, row_of.index_select(0, nodes))

    def play(
        self, policy: Policy, games: int, opening_moves: int, first: int, generator: torch.Generator
    ) -> Round:
        """Each game starts with up to so many random moves.

        `first` is the number of the first game, which decides the seats.
        """
        rules, device = self.rules, self.device
        seats = self.seats[torch.arange(first, first + games, device=device) % len(self.seats)]
        openings = torch.randint(opening_moves + 1, (games,), generator=generator, device=device)
        # From (0, 1], so that a move with no weight is never drawn.
        dice = 1 - torch.rand(games, rules.max_length, generator=generator, device=device)
        if isinstance(rules, StateGraph) and device == "cpu" and len(rules) <= dice.numel():
            return play_by_lookup(rules, policy, self.opponent, seats, openings, dice)
        return self.play_in_step(policy, seats, openings, dice)

    def play_in_step(self, policy: Policy, seats: Tensor, openings: Tensor, dice: Tensor) -> Round:
        rules, outcomes, made = self.rules, dice.new_zeros(len(dice)), list[list[Tensor]]()
        going, state = (
            torch.arange(len(dice), device=self.device),
            rules.initial(len(dice), self.device),
        )
        while len(going):
            player, weights = rules.player(state), rules.legal_moves(state).float()
            own = is_open = openings[going] <= len(made)
            if self.opponent:
                own = is_open & (player == seats[going])
                if len(rows := (is_open & ~own).nonzero()[:, 0]):
                    weights[rows] = self.opponent(state[rows]).float()
            if len(rows := own.nonzero()[:, 0]):
                weights[rows] = policy(state[rows])
            totals = weights.cumsum(1)
            moves = torch.searchsorted(totals, dice[going, len(made), None] * totals[:, -1:])[:, 0]
            made.append([part[rows] for part in (going, state, moves, player)])
            state = rules.step(state, moves)
            outcomes[going], unfinished = rules.outcome(state).float(), ~rules.finished(state)
            going, state = going[unfinished], state[unfinished]
        games, states, moves, players = map(torch.cat, zip(*made, strict=True))
        games, order = games.sort(stable=True)
        return Round.of(games, states[order], moves[order], players[order], outcomes)

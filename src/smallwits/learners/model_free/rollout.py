"""A round of games in step, against itself or a fixed opponent, as a list of decisions."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import torch
from torch import Tensor

from smallwits.core.agent import Agent
from smallwits.core.game import Game, Rules, State
from smallwits.solvers.graph import StateGraph, state_graph
from smallwits.solvers.limits import NoTableError

Choose: TypeAlias = Callable[[State], Tensor]
"""Unfinished positions -> [batch] moves."""


class Decisions(NamedTuple):
    """The learner's own, game after game. What follows a row is the next row."""

    states: State
    moves: Tensor
    rewards: Tensor
    """For the mover: the game's result at its last decision, and 0 before."""
    signs: Tensor
    """+1 if the next decision is the same player's, -1 if the other's, and 0 if there is none."""

    def returns(self, values: Tensor, discount: float, td_lambda: float) -> Tensor:
        """Lambda returns, given each state's value for its mover. At 1 the values play no part."""
        onward = discount * self.signs
        first = self.rewards + onward * (1 - td_lambda) * values.roll(-1)
        returns, weights, span = first, onward * td_lambda, 1
        while weights.any():  # Each pass sums twice as far ahead.
            returns = returns + weights * returns.roll(-span)
            weights, span = weights * weights.roll(-span), 2 * span
        return returns


class Arena:
    """Where a learner plays. In a small game its states are the nodes of the state graph."""

    def __init__(self, game: Game, device: str, opponent: Agent | None, seats: list[int]) -> None:
        """Against an opponent, the learner takes each of `seats` in turn."""
        self.game, self.device, self.seats = game, device, torch.tensor(seats, device=device)
        try:
            self.rules: Rules = state_graph(game).to(device)
        except NoTableError:
            self.rules = game
        self.opponent = opponent and self.tabulated(lambda s: opponent.policy(s.cpu()).to(device))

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
        self, choose: Choose, games: int, opening_moves: int, generator: torch.Generator
    ) -> tuple[Decisions, Tensor]:
        """Each game starts with up to so many random moves. It also gives the results, for X."""
        rules, device = self.rules, self.device
        going, outcomes = torch.arange(games, device=device), torch.zeros(games, device=device)
        openings = torch.randint(opening_moves + 1, (games,), generator=generator, device=device)
        seats, state, made = (
            self.seats[going % len(self.seats)],
            rules.initial(games, device),
            list[Any](),
        )
        while len(going):
            player, own = rules.player(state), openings[going] <= len(made)
            moves = torch.empty_like(going)
            if len(rows := (~own).nonzero()[:, 0]):
                moves[rows] = draw(rules.legal_moves(state[rows]), generator)
            if self.opponent:
                own, theirs = own & (player == seats[going]), own & (player != seats[going])
                if len(rows := theirs.nonzero()[:, 0]):
                    moves[rows] = draw(self.opponent(state[rows]), generator)
            if len(rows := own.nonzero()[:, 0]):
                moves[rows] = choose(state.index_select(0, rows))
            made.append([part.index_select(0, rows) for part in (going, state, moves, player)])
            state = rules.step(state, moves)
            outcomes[going] = rules.outcome(state).float()
            rows = (~rules.finished(state)).nonzero()[:, 0]
            going, state = going.index_select(0, rows), state.index_select(0, rows)
        return _by_game(*map(torch.cat, zip(*made, strict=True)), outcomes=outcomes), outcomes


def draw(weights: Tensor, generator: torch.Generator) -> Tensor:
    """[batch]: a move for each row, in proportion to its weight."""
    totals = weights.float().cumsum(1)
    # From (0, 1], so that a move with no weight is never drawn.
    share = 1 - torch.rand(len(totals), 1, generator=generator, device=totals.device)
    return torch.searchsorted(totals, share * totals[:, -1:])[:, 0]


def _by_game(games: Tensor, *parts: Tensor, outcomes: Tensor) -> Decisions:
    games, order = games.int().sort(stable=True)
    states, moves, players = (part.index_select(0, order) for part in parts)
    is_last = games.diff(append=games.new_full((1,), -1)) != 0
    rewards = is_last * outcomes.index_select(0, games) * players
    return Decisions(states, moves, rewards, (~is_last * players * players.roll(-1)).float())

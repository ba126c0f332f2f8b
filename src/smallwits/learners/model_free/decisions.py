"""What a round of games has to teach."""

from typing import NamedTuple, Self

from torch import Tensor

from smallwits.core.game import State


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


class Round(NamedTuple):
    decisions: Decisions
    game_of_row: Tensor
    outcomes: Tensor
    """Each game's result for X."""

    @classmethod
    def of(
        cls, games: Tensor, states: State, moves: Tensor, players: Tensor, outcomes: Tensor
    ) -> Self:
        """Given each row's game, in order."""
        is_last = games.diff(append=games.new_full((1,), -1)) != 0
        rewards = is_last * outcomes.index_select(0, games) * players
        signs = (~is_last * players * players.roll(-1)).float()
        return cls(Decisions(states, moves, rewards, signs), games, outcomes)

    def first(self, games: int) -> Decisions:
        """Those made in the first so many games."""
        rows = int((self.game_of_row < games).sum())
        return Decisions(*(part[:rows] for part in self.decisions))

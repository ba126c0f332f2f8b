"""The training data of the model-free learners: the moves that the learner chose, with rewards."""

from typing import NamedTuple

from torch import Tensor

from smallwits.core.game import State
from smallwits.learners.rounds import Round


class Decisions(NamedTuple):
    """One row for each move that the learner chose, game after game, in the order of play.

    Within a game, the next state of row i is the state of row i + 1. If something is hidden, each
    player's moves are kept together, as if they were a game of their own. The other player's value
    would be a biased target, since it averages over what this one knows.
    """

    states: State
    moves: Tensor
    rewards: Tensor
    """The game's result for the mover at the last decision of a game, and 0 at the others."""
    signs: Tensor
    """The factor that turns the next row's value into a value for this row's mover.

    It is +1 if the same player decides next, -1 if the other player does, and 0 if the game ended.
    """

    def returns(self, values: Tensor, discount: float, td_lambda: float) -> Tensor:
        """[rows]: lambda returns, given each state's value for its mover.

        With `td_lambda=1` these are Monte Carlo returns, and `values` has no effect.
        """
        signed_discount = discount * self.signs
        returns = self.rewards + signed_discount * (1 - td_lambda) * values.roll(-1)
        # This solves returns[i] += weights[i] * returns[i + 1] by a parallel scan: each pass
        # doubles the number of later rows that have been summed.
        weights, span = signed_discount * td_lambda, 1
        while weights.any():
            returns = returns + weights * returns.roll(-span)
            weights, span = weights * weights.roll(-span), 2 * span
        return returns


def round_of_decisions(
    game_of_row: Tensor,
    states: State,
    moves: Tensor,
    movers: Tensor,
    outcomes: Tensor,
    by_player: bool = False,
) -> Round[Decisions]:
    """Add the rewards and signs to a list of moves, which must be sorted by game."""
    episodes = game_of_row
    if by_player:
        episodes, order = (2 * game_of_row + (movers < 0)).sort(stable=True)
        states, moves, movers = states[order], moves[order], movers[order]
    is_last = episodes.diff(append=episodes.new_full((1,), -1)) != 0
    rewards = is_last * outcomes.index_select(0, game_of_row) * movers
    signs = (~is_last * movers * movers.roll(-1)).float()
    return Round(Decisions(states, moves, rewards, signs), game_of_row, outcomes)

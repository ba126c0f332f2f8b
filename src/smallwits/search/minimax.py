"""The classic opponent: look a few moves ahead, and count the open lines."""

import torch
from torch import Tensor

from smallwits.agents.agent import Agent, in_proportion, is_greatest
from smallwits.games import Game, State

WIN = 1e6
LEAVES_AT_ONCE = 20_000


class MinimaxAgent(Agent):
    """A line that one player holds alone is worth four times more with each mark."""

    score_name = "score"

    def __init__(self, game: Game, depth: int = 4) -> None:
        self.game, self.depth = game, depth
        self.best_name = f"its best move at depth {depth}"

    def scores(self, state: State) -> Tensor:
        batch = max(1, LEAVES_AT_ONCE // self.game.num_moves**self.depth)
        return torch.cat([self._move_values(part, self.depth) for part in state.split(batch)])

    def policy(self, state: State) -> Tensor:
        return in_proportion(is_greatest(self.scores(state), self.game.legal_moves(state)))

    def _move_values(self, state: State, depth: int) -> Tensor:
        """For the mover: [batch, moves], -inf where illegal."""
        game, legal = self.game, self.game.legal_moves(state)
        rows, moves = legal.nonzero().unbind(1)
        after = game.step(state[rows], moves)
        for_x, going = game.outcome(after) * WIN * depth, ~game.finished(after)
        if going.any():
            after = after[going]
            for_x[going] = (
                self._move_values(after, depth - 1).amax(1) * game.player(after)
                if depth > 1
                else self._open_lines(after)
            )
        values = torch.full(legal.shape, -torch.inf, device=state.device)
        values[rows, moves] = for_x * game.player(state)[rows]
        return values

    def _open_lines(self, state: State) -> Tensor:
        cells = self.game.cells(state).float()
        crosses = self.game.lines(torch.eye(cells.shape[1], device=cells.device)).sum(2)
        lead, marks = cells @ crosses, cells.abs() @ crosses
        return (lead.sign() * (2 * marks).exp2() * (lead.abs() == marks)).sum(1)

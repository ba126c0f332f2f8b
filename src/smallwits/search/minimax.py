"""Minimax to a fixed depth. Its heuristic counts open lines: those with one player's marks only."""

import torch
from torch import Tensor

from smallwits.core.game import Game, State, line_matrix

WIN = 1e6
LEAVES_AT_ONCE = 20_000


def minimax(game: Game, state: State, depth: int) -> Tensor:
    """Each move's value for the mover: [batch, moves], -inf where illegal."""
    batch = max(1, LEAVES_AT_ONCE // game.num_moves**depth)
    return torch.cat([_move_values(game, part, depth) for part in state.split(batch)])


def _move_values(game: Game, state: State, depth: int) -> Tensor:
    legal = game.legal_moves(state)
    rows, moves = legal.nonzero().unbind(1)
    after = game.step(state[rows], moves)
    # Scaling by the remaining depth makes a quicker win worth more.
    for_x, going = game.outcome(after) * WIN * depth, ~game.finished(after)
    if going.any():
        after = after[going]
        for_x[going] = (
            minimax(game, after, depth - 1).amax(1) * game.player(after)
            if depth > 1
            else game.line_value * _open_lines(game, after)
        )
    values = torch.full(legal.shape, -torch.inf, device=state.device)
    values[rows, moves] = for_x * game.player(state)[rows]
    return values


def _open_lines(game: Game, state: State) -> Tensor:
    """[batch]: the heuristic value for X. An open line with n marks is worth 4**n to its owner."""
    cells, lines = game.cells(state).float(), line_matrix(game, state.device)
    lead, marks = cells @ lines, cells.abs() @ lines
    value = (lead.sign() * (2 * marks).exp2() * (lead.abs() == marks)).sum(1)
    return value.clamp(-WIN / 2, WIN / 2)  # Long lines must not outweigh a win.

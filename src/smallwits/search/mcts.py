"""Monte Carlo tree search. One tree is grown for each position of a batch.

The trees are kept by Numba (trees.py). This file steps the rules and calls the network, on a batch
of new leaves at a time. With few trees, the batch is filled up by *prefetching* leaves that later
simulations will probably need. The result is exactly that of one simulation after another.
"""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np
import torch
from torch import Tensor

from smallwits.core.errors import UserError
from smallwits.core.game import Rules, State
from smallwits.search.trees import ILLEGAL, UNPROVEN, WIN_NOW, SearchSettings, Trees, fill, select

PolicyValueFunction: TypeAlias = Callable[[State], tuple[Tensor, Tensor]]
"""Takes positions, and gives logits, [batch, moves], and values for the mover, [batch]."""

MOVES_AT_ONCE = 10_000_000
"""The most move records (16 bytes each) in all trees. A larger batch is searched in parts."""
LEAVES_AT_ONCE = 64
"""With fewer trees than this, prefetching fills the network's batches up to about this size."""
MAX_NODES = 2**15
"""A tree stores its node numbers as signed 16-bit integers."""
DEFAULT_SETTINGS = SearchSettings()


class SearchResult(NamedTuple):
    """Statistics for each move of the root positions: [batch, moves] each, on the CPU."""

    priors: Tensor
    visits: Tensor
    values: Tensor
    """The value for the player making the move. An unvisited move gets the root's value."""
    proofs: Tensor
    """The move's proven result: 0 for a draw, positive for a win, negative for a loss.

    It is UNPROVEN if the search does not know. trees.py gives the full scale.
    """

    @property
    def proven(self) -> Tensor:
        return self.proofs != UNPROVEN

    @property
    def tried_values(self) -> Tensor:
        """`values`, with NaN for a move that was neither visited nor proven."""
        return self.values.where(self.proven | (self.visits > 0), torch.nan)

    @property
    def candidates(self) -> Tensor:
        """True for the moves worth playing, given the results that the search has proven.

        Those are the quickest proven wins, or else all moves that are not proven to lose, or else
        the slowest losses.
        """
        rank = self.proofs.where(self.proven, 0)
        return rank == rank.amax(1, keepdim=True)

    def action_scores(self, settings: SearchSettings) -> Tensor:
        """Scores whose argmax is the move to play.

        A score is the move's value plus a bonus for its visits. It is -inf unless the move is a
        candidate that has enough visits for its value to be trusted, or is a proven draw.
        """
        visits = self.visits.where(self.candidates, -1)
        well_visited = visits >= visits.amax(1, keepdim=True) / settings.trusted_visit_ratio
        bonus = settings.visit_bonus * visits / self.visits.sum(1, keepdim=True).clamp(min=1)
        trusted = self.candidates & (well_visited | (self.proofs == 0))
        return (self.values + bonus).where(trusted, -torch.inf)


@torch.inference_mode()
def search(
    rules: Rules,
    policy_value: PolicyValueFunction,
    state: State,
    simulations: int,
    settings: SearchSettings = DEFAULT_SETTINGS,
) -> SearchResult:
    """Run `simulations` simulations from each position, all of which must be unfinished.

    Each simulation adds at most one node, and records which of that node's moves end the game.
    """
    if simulations >= MAX_NODES:
        raise UserError(f"simulations={simulations} is too many; give fewer than {MAX_NODES:,}")
    batch = max(1, MOVES_AT_ONCE // ((simulations + 1) * rules.num_moves))
    parts = [_grow(rules, policy_value, part, simulations, settings) for part in state.split(batch)]
    roots = np.concatenate(parts)
    priors, visits, values, proofs = (
        torch.from_numpy(roots[field].copy()) for field in ("prior", "visits", "value", "proof")
    )
    return SearchResult(priors, visits, values, proofs)


def _grow(
    rules: Rules,
    policy_value: PolicyValueFunction,
    roots: State,
    simulations: int,
    settings: SearchSettings,
) -> np.ndarray:
    """Search from each of `roots`, and return their moves' records: [batch, moves] of `MOVE`."""
    prefetch = max(0, LEAVES_AT_ONCE // len(roots) - 1)
    spare = min(2 * simulations, MAX_NODES - 1 - simulations) if prefetch else 0
    trees = Trees.empty(len(roots), simulations, spare, rules.num_moves)
    states = roots.new_empty(trees.nodes.shape[1], *roots.shape)
    states[0] = roots
    leaves = np.stack([np.arange(len(roots)), np.zeros(len(roots), np.int64)])
    fill(trees, leaves, *_evaluate(rules, policy_value, roots))
    while (leaves := select(trees, prefetch, settings)).size:
        tree, new, parent, move = torch.from_numpy(leaves).to(roots.device)
        states[new, tree] = state = rules.step(states[parent, tree], move)
        fill(trees, leaves, *_evaluate(rules, policy_value, state))
    moves = trees.moves[:, 0].copy()
    estimated = np.where(moves["visits"] > 0, moves["value"], trees.nodes["value"][:, :1])
    moves["value"] = np.where(moves["proof"] == UNPROVEN, estimated, np.sign(moves["proof"]))
    return moves


def _evaluate(rules: Rules, policy_value: PolicyValueFunction, state: State) -> list[np.ndarray]:
    """For `fill`: new leaves' players, results of game-ending moves, priors and values."""
    players, legal = rules.player(state).float(), rules.legal_moves(state)
    rows, moves = legal.nonzero().T
    after = rules.step(state.index_select(0, rows), moves)
    results = rules.outcome(after) * players.index_select(0, rows) * WIN_NOW
    proofs = torch.full_like(legal, ILLEGAL, dtype=torch.short)
    proofs.masked_scatter_(legal, results.where(rules.finished(after), UNPROVEN).short())

    # The network is the main cost, and a position with an immediate win does not need it.
    no_win = (proofs != WIN_NOW).all(1).nonzero()[:, 0]
    priors, estimates = torch.zeros_like(legal, dtype=players.dtype), torch.zeros_like(players)
    if len(no_win):
        logits, values = policy_value(state[no_win])
        priors[no_win] = logits.nan_to_num().where(legal[no_win], -torch.inf).softmax(1)
        estimates[no_win] = values.nan_to_num()
    return [part.cpu().numpy() for part in (players, proofs, priors, estimates)]

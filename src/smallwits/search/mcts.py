"""Monte Carlo tree search. The rules and the network see positions in batches.

Asking about a position early never changes the search, which is one simulation after another.
"""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np
import torch
from torch import Tensor

from smallwits.core.errors import UserError
from smallwits.core.game import Rules, State
from smallwits.search.trees import ILLEGAL, OPEN, SOON, SearchSettings, Trees, fill, select

PolicyValueFunction: TypeAlias = Callable[[State], tuple[Tensor, Tensor]]
"""Positions -> logits, [batch, moves], and values for the player to move, [batch]."""

MOVES_AT_ONCE = 10_000_000
"""Over all nodes of all trees, at 16 bytes each. A larger batch is searched in parts."""
LEAVES_AT_ONCE = 64
"""With fewer trees than this, the batch is filled with positions that will probably be needed."""
MAX_NODES = 2**15
"""A tree numbers its nodes in 16 bits."""
DEFAULT_SETTINGS = SearchSettings()


class SearchResult(NamedTuple):
    """About each move of the searched positions: [batch, moves], on the CPU."""

    priors: Tensor
    visits: Tensor
    values: Tensor
    """For the mover. An untried move has its position's value."""
    proofs: Tensor

    @property
    def proven(self) -> Tensor:
        return self.proofs != OPEN

    @property
    def tried_values(self) -> Tensor:
        """NaN for a move that it knows nothing about."""
        return self.values.where(self.proven | (self.visits > 0), torch.nan)

    @property
    def candidates(self) -> Tensor:
        """The quickest sure wins; else the moves not known to lose; else the slowest losses."""
        rank = self.proofs.where(self.proven, 0)
        return rank == rank.amax(1, keepdim=True)

    def action_scores(self, settings: SearchSettings) -> Tensor:
        """Greatest for the move to play: the best candidate whose value is well founded."""
        visits = self.visits.where(self.candidates, -1)
        well_tried = visits >= visits.amax(1, keepdim=True) / settings.trusted_visit_ratio
        bonus = settings.visit_bonus * visits / self.visits.sum(1, keepdim=True).clamp(min=1)
        founded = self.candidates & (well_tried | (self.proofs == 0))
        return (self.values + bonus).where(founded, -torch.inf)


@torch.inference_mode()
def search(
    rules: Rules,
    policy_value: PolicyValueFunction,
    state: State,
    simulations: int,
    settings: SearchSettings = DEFAULT_SETTINGS,
) -> SearchResult:
    """From unfinished positions. A simulation adds a position, and notes its moves that end it."""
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
    foresight = max(0, LEAVES_AT_ONCE // len(roots) - 1)
    spare = min(2 * simulations, MAX_NODES - 1 - simulations) if foresight else 0
    trees = Trees.empty(len(roots), simulations, spare, rules.num_moves)
    states = roots.new_empty(trees.nodes.shape[1], *roots.shape)
    states[0] = roots
    leaves = np.stack([np.arange(len(roots)), np.zeros(len(roots), np.int64)])
    fill(trees, leaves, *_inspect(rules, policy_value, roots))
    while (leaves := select(trees, foresight, settings)).size:
        tree, new, parent, move = torch.from_numpy(leaves).to(roots.device)
        states[new, tree] = state = rules.step(states[parent, tree], move)
        fill(trees, leaves, *_inspect(rules, policy_value, state))
    moves = trees.moves[:, 0].copy()
    estimated = np.where(moves["visits"] > 0, moves["value"], trees.nodes["value"][:, :1])
    moves["value"] = np.where(moves["proof"] == OPEN, estimated, np.sign(moves["proof"]))
    return moves


def _inspect(rules: Rules, policy_value: PolicyValueFunction, state: State) -> list[np.ndarray]:
    """What `fill` needs: players, proofs, priors and estimates."""
    players, legal = rules.player(state).float(), rules.legal_moves(state)
    rows, moves = legal.nonzero().T
    after = rules.step(state.index_select(0, rows), moves)
    results = rules.outcome(after) * players.index_select(0, rows) * SOON
    proofs = torch.full_like(legal, ILLEGAL, dtype=torch.short)
    proofs.masked_scatter_(legal, results.where(rules.finished(after), OPEN).short())

    unwon = (proofs != SOON).all(1).nonzero()[:, 0]  # The network is the main cost.
    priors, estimates = torch.zeros_like(legal, dtype=players.dtype), torch.zeros_like(players)
    if len(unwon):
        logits, values = policy_value(state[unwon])
        priors[unwon] = logits.nan_to_num().where(legal[unwon], -torch.inf).softmax(1)
        estimates[unwon] = values.nan_to_num()
    return [part.cpu().numpy() for part in (players, proofs, priors, estimates)]

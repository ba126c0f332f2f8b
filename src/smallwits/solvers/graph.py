"""The state graph: every position of a small game, listed once so that play is a look-up."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from smallwits.core.game import Game, Rules, State
from smallwits.solvers import limits, soundness
from smallwits.solvers.index import Index
from smallwits.solvers.size import Size, require_size


class GraphArrays(NamedTuple):
    """A state graph's rules as NumPy arrays, indexed by node, for Numba kernels to play by."""

    children: NDArray[np.int64]
    legal: NDArray[np.bool_]
    players: NDArray[np.float32]
    outcomes: NDArray[np.float32]
    is_finished: NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class StateGraph(Rules):
    """Every reachable position of a game as a numbered node. Node 0 is the opening position.

    The graph implements `Rules` by table look-up, so it can stand in for the game. Its states are
    node numbers, of shape [batch].
    """

    num_moves: int
    max_length: int
    states: State
    """[nodes, width]: the game's own state for each node."""
    children: Tensor
    """[nodes, moves]: the node that each move leads to. An illegal move stays at the same node."""
    depths: Tensor
    """[nodes]: the fewest moves that lead from the opening to each node."""
    legal: Tensor
    players: Tensor
    outcomes: Tensor
    is_finished: Tensor
    index: Index

    def __len__(self) -> int:
        return len(self.states)

    def initial(self, batch: int, device: torch.device | str) -> State:
        return torch.zeros(batch, dtype=torch.long, device=device)

    def player(self, state: State) -> Tensor:
        return self.players.index_select(0, state)

    def legal_moves(self, state: State) -> Tensor:
        return self.legal.index_select(0, state)

    def step(self, state: State, move: Tensor) -> State:
        return self.children[state, move]

    def outcome(self, state: State) -> Tensor:
        return self.outcomes.index_select(0, state)

    def finished(self, state: State) -> Tensor:
        return self.is_finished.index_select(0, state)

    def successors(self, state: State) -> State:
        return self.children.index_select(0, state)

    def nodes(self, state: State) -> Tensor:
        """[batch]: the node number of each of the game's own states."""
        return self.index.nodes(state).to(self.states.device)

    def line_to(self, node: int) -> list[int]:
        """A shortest sequence of moves from the opening position to `node`."""
        line = []
        while node:
            node, move = divmod(self._first_edges[node], self.num_moves)
            line.append(move)
        return line[::-1]

    @cached_property
    def _first_edges(self) -> list[int]:
        """For each node, the first move that leads to it, as `parent * num_moves + move`."""
        # Node 0 is appended so that it gets an entry even if no move leads to it.
        children = np.append(self.children.cpu().numpy(), 0)
        return np.unique(children, return_index=True)[1].tolist()

    def arrays(self) -> GraphArrays:
        """The rules as NumPy arrays. The graph must be on the CPU."""
        tensors = self.children, self.legal, self.players, self.outcomes, self.is_finished
        return GraphArrays(*(tensor.contiguous().numpy() for tensor in tensors))

    def to(self, device: torch.device | str) -> Self:
        return replace(
            self,
            states=self.states.to(device),
            children=self.children.to(device),
            depths=self.depths.to(device),
            legal=self.legal.to(device),
            players=self.players.to(device),
            outcomes=self.outcomes.to(device),
            is_finished=self.is_finished.to(device),
        )


@lru_cache(maxsize=8)
def state_graph(game: Game) -> StateGraph:
    """List a game's positions breadth first, on the CPU.

    The order of the nodes must never change: checkpoints of matchboxes and of OpenSpiel games
    store node numbers.
    """
    if not game.traits.is_board:
        raise limits.needs_a_board(game)
    index, children, depths = Index(game.initial(1, "cpu")), [], list[int]()
    while len(frontier := index.states[len(depths) :]):
        depths += [depths[-1] + 1 if depths else 0] * len(frontier)
        for part in frontier.split(limits.chunk_size(game)):
            children.append(index.add(game.successors(part).flatten(0, 1)).view(len(part), -1))
            require_size(game, Size.SMALL, len(index))
    every = index.states
    soundness.check_rules(game, every)
    return StateGraph(
        num_moves=game.num_moves,
        max_length=game.max_length,
        states=every,
        children=torch.cat(children),
        depths=torch.tensor(depths, device="cpu"),
        legal=game.legal_moves(every),
        players=game.player(every).float(),
        outcomes=game.outcome(every).float(),
        is_finished=game.finished(every),
        index=index,
    )

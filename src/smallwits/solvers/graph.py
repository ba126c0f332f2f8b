"""A small game, walked once, so that it can be played by look-up."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Self

import numpy as np
import torch
from torch import Tensor

from smallwits.core.game import Game, Rules, State
from smallwits.solvers import limits, soundness
from smallwits.solvers.index import Index
from smallwits.solvers.size import Size, require_size


@dataclass(frozen=True, eq=False)
class StateGraph(Rules):
    """Every reachable position as a node; node 0 opens.

    The graph is the game's rules again, by look-up: its states are node numbers, [batch].
    """

    num_moves: int
    max_length: int
    states: State
    """[nodes, width]: each node as the game writes it."""
    children: Tensor
    """[nodes, moves]: the node itself where the move is illegal."""
    depths: Tensor
    """The fewest moves that lead to each node."""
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
        """The node of each of the game's states: [batch]."""
        return self.index.nodes(state).to(self.states.device)

    def line_to(self, node: int) -> list[int]:
        """The moves by which the walk first came to a node."""
        line = []
        while node:
            node, move = divmod(self._arrivals[node], self.num_moves)
            line.append(move)
        return line[::-1]

    @cached_property
    def _arrivals(self) -> list[int]:
        every = np.append(self.children.cpu().numpy(), 0)  # No move need lead to the opening.
        return np.unique(every, return_index=True)[1].tolist()

    def to(self, device: torch.device | str) -> Self:
        fields = {name: getattr(self, name) for name in self.__dataclass_fields__}
        moved = {name: v.to(device) if isinstance(v, Tensor) else v for name, v in fields.items()}
        return replace(self, **moved)  # type: ignore[arg-type]


@lru_cache(maxsize=8)
def state_graph(game: Game) -> StateGraph:
    """Walk a game breadth first, on the CPU. Matchboxes are stored by these node numbers."""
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

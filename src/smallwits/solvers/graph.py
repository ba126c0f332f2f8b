"""A small game, walked once into tables."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Self

import torch
from torch import Tensor

from smallwits.core.errors import UserError
from smallwits.core.game import Game, Rules, State

MAX_POSITIONS = 200_000
TRIALS = 20_000
CALLS, ROWS_PER_CALL = 300, 100


class NoTableError(UserError):
    """The game cannot be walked into a table."""


class GameTooLargeError(NoTableError):
    """The game's positions do not fit in one."""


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
    node_of: dict[bytes, int]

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
        try:
            found = [self.node_of[key] for key in _keys(state.to(self.states.dtype))]
        except KeyError:
            raise UserError("that position is impossible; give one that play can reach") from None
        return torch.tensor(found, dtype=torch.long, device=self.states.device)

    def to(self, device: torch.device | str) -> Self:
        fields = {name: getattr(self, name) for name in self.__dataclass_fields__}
        moved = {name: v.to(device) if isinstance(v, Tensor) else v for name, v in fields.items()}
        return replace(self, **moved)  # type: ignore[arg-type]

    def back_up(self, at_end: Tensor, combine: Callable[[Tensor, Tensor], Tensor]) -> Tensor:
        """Backward induction: one value per node, from `at_end` on the finished ones.

        `combine(nodes, values)` gets the values of those nodes' children, [nodes, moves],
        which mean nothing where the move is illegal.
        """
        values = at_end.clone()
        for nodes in self._levels:
            values[nodes] = combine(nodes, values[self.children[nodes]])
        return values

    @cached_property
    def _levels(self) -> list[Tensor]:
        """The unfinished nodes, grouped so that every child comes before its parents."""
        done, levels = self.is_finished, list[Tensor]()
        while not done.all():
            ready = ~done & (done[self.children] | ~self.legal).all(1)
            if len(levels) == self.max_length:
                raise UserError(
                    f"a game can outlast max_length = {self.max_length};"
                    " raise it, and make sure that no position repeats"
                )
            levels.append(ready.nonzero()[:, 0])
            done = done | ready
        return levels


@lru_cache(maxsize=8)
def state_graph(game: Game) -> StateGraph:
    """Walk a game breadth first, on the CPU."""
    frontier = game.initial(1, "cpu")
    node_of = {_keys(frontier)[0]: 0}
    states, children = [], []
    while len(frontier):
        known = len(node_of)
        after = game.successors(frontier).flatten(0, 1)
        found = [node_of.setdefault(key, len(node_of)) for key in _keys(after)]
        if game.large or len(node_of) > MAX_POSITIONS:
            raise GameTooLargeError(
                f"{type(game).__name__} has over {MAX_POSITIONS:,} positions,"
                " too many for a table of them all; choose a smaller game"
            )
        nodes = torch.tensor(found, device="cpu")
        states.append(frontier)
        children.append(nodes.view(len(frontier), -1))
        frontier = after.new_empty(len(node_of) - known, after.shape[1])
        frontier[nodes[nodes >= known] - known] = after[nodes >= known]
    every = torch.cat(states)
    check_no_chance(game, every)
    if (game.player(every)[~game.finished(every)].float().abs() != 1).any():
        raise UserError(f"{type(game).__name__}.player must give +1 for X and -1 for O")
    return StateGraph(
        num_moves=game.num_moves,
        max_length=game.max_length,
        states=every,
        children=torch.cat(children),
        depths=torch.cat(
            [layer.new_full((len(layer),), d).long() for d, layer in enumerate(children)]
        ),
        legal=game.legal_moves(every),
        players=game.player(every).float(),
        outcomes=game.outcome(every).float(),
        is_finished=game.finished(every),
        node_of=node_of,
    )


def check_no_chance(game: Game, states: State) -> None:
    """A table would hold one roll of the dice, and pass it off as the rules."""
    rows, moves = game.legal_moves(states).nonzero().T
    copies = max(2, TRIALS // max(len(rows), 1))  # A rare slip takes many tries to show.
    some = slice(None, None, len(rows) // ROWS_PER_CALL + 1)
    results = [
        ("initial", game.initial(TRIALS, "cpu")),
        ("step", game.step(states[rows.repeat(copies)], moves.repeat(copies)).reshape(copies, -1)),
        # A die may also be rolled once for a whole batch.
        ("initial", torch.stack([game.initial(1, "cpu") for _ in range(CALLS)])),
        ("step", torch.stack([game.step(states[rows[some]], moves[some]) for _ in range(CALLS)])),
    ]
    for rule, tries in results:
        if not (tries == tries[0]).all():
            raise NoTableError(
                f"{type(game).__name__}.{rule} gives different positions for the same arguments,"
                " as if it drew random numbers; only a game without chance can be solved or"
                " audited, so take the chance out"
            )


def _keys(state: State) -> list[bytes]:
    rows = state.cpu().contiguous().numpy()
    return rows.view(f"V{rows.itemsize * rows.shape[1]}").ravel().tolist()

"""Enumerates a small OpenSpiel game once, so that a state can be just a position's number."""

import random
from collections import Counter, deque
from collections.abc import Callable
from hashlib import blake2b
from math import isqrt
from typing import Any, TypeAlias

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from smallwits.core.game import State
from smallwits.games.openspiel.loading import traits_of
from smallwits.games.openspiel.positions import MoveLists, PositionInfo, Representation
from smallwits.runtime.progress import counting
from smallwits.solvers import limits
from smallwits.solvers.size import at_least

Key: TypeAlias = Callable[[Any, PositionInfo], object]
"""Maps an OpenSpiel state to a key. States with equal keys count as one position."""


def positions_of(game: Any) -> Representation:
    """Picks the most compact representation that is correct for the game.

    It first tries merging states that look alike, and then one position for each history. A game
    that is too large to enumerate, or is not a board game, is represented by its moves.
    """
    if traits_of(game).is_board and not _surely_large(game):
        for key in (_appearance, _history):
            try:
                if (walked := NumberedPositions(game, key)).is_faithful():
                    return walked
            except limits.GameTooLargeError:
                break
    return MoveLists(game)


class NumberedPositions(Representation):
    """Numbers the positions breadth first.

    Checkpoints store these numbers, so the order must not change.
    """

    def __init__(self, game: Any, key: Key) -> None:
        super().__init__(game)
        waiting = deque([game.new_initial_state()])
        facts = [self.facts_of(waiting[0])]
        self._key, self._nodes = key, {key(waiting[0], facts[0]): 0}
        self._arrivals, children = [(0, 0)], list[NDArray[np.int32]]()
        with counting("Walking OpenSpiel's game") as add:
            while waiting:
                state, node = waiting.popleft(), len(children)
                children.append(np.full(len(facts[node].legal), node, np.int32))
                for move in facts[node].legal.nonzero()[0].tolist():
                    found = self.facts_of(child := state.child(move))
                    children[node][move] = self._nodes.setdefault(key(child, found), len(facts))
                    if len(self._nodes) > len(facts):
                        facts.append(found)
                        waiting.append(child)
                        self._arrivals.append((node, move))
                if len(facts) > min(limits.SMALL, self.capacity):
                    raise limits.GameTooLargeError
                add(1)
        self._children = torch.from_numpy(np.array(children))
        columns = (torch.from_numpy(np.array(column)) for column in zip(*facts, strict=True))
        self._facts = dict(zip(PositionInfo._fields, columns, strict=True))

    def initial(self, batch: int) -> State:
        return torch.zeros(batch, 1, dtype=torch.int32, device="cpu")

    def step(self, state: State, move: Tensor) -> State:
        return self._children[state, move[:, None]]

    def fact(self, name: str, state: State) -> Tensor:
        return self._facts[name].index_select(0, state[:, 0])

    def line_to(self, row: NDArray[np.integer]) -> list[int]:
        node, line = int(row[0]), []
        while node:
            node, move = self._arrivals[node]
            line.append(move)
        return line[::-1]

    def is_faithful(self) -> bool:
        """Whether merging the states with equal keys preserves the rules.

        Merging is wrong if the game has a repetition rule or a move limit that the key omits.
        """
        return self._always_ends() and self._plays_alike()

    def _always_ends(self) -> bool:
        nodes = self.initial(1)[0]
        for _ in range(self.max_length + 1):
            nodes = self._children[nodes][self._facts["legal"][nodes]].unique()
        return not len(nodes)

    def _plays_alike(self) -> bool:
        """Enumerates the game again, depth first, and checks that each move gives the same node.

        This reaches most positions by other moves than the first walk did, so it exposes rules that
        depend on the history.
        """
        waiting, seen = [(self.game.new_initial_state(), 0)], set[int]()
        children, legal = self._children.numpy(), self._facts["legal"].numpy()
        with counting("Checking the walk", len(children)) as add:
            while waiting:
                state, node = waiting.pop()
                if node in seen:
                    continue
                seen.add(node)
                for move in legal[node].nonzero()[0].tolist():
                    child, expected = state.child(move), int(children[node, move])
                    if self._nodes.get(self._key(child, self.facts_of(child))) != expected:
                        return False
                    waiting.append((child, expected))
                add(1)
        return True


def _appearance(state: Any, facts: PositionInfo) -> bytes:
    """A hash of all that is visible in a state.

    Both the text and the tensor are needed: in some games the text omits the player to move, and in
    others the tensor omits the score.
    """
    text = f"{state}{facts.outcome}".encode()
    return blake2b(text + facts.legal.tobytes() + facts.cells.tobytes(), digest_size=16).digest()


def _history(state: Any, facts: PositionInfo) -> tuple[int, ...]:
    return tuple(state.history())


def _surely_large(game: Any) -> bool:
    choose = random.Random(0).choice
    states = [game.new_initial_state() for _ in range(4 * isqrt(limits.SMALL))]
    while states := [state for state in states if not state.is_terminal()]:
        for state in states:
            state.apply_action(choose(state.legal_actions()))
        if at_least(torch.tensor([*Counter(map(str, states)).values()])) > limits.SMALL:
            return True
    return False

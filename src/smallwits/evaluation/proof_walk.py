"""The order in which `prove` asks an agent: first where a mistake is likeliest, then everywhere."""

import time
from collections.abc import Callable

import torch
from torch import Tensor

from smallwits.core.agent import Agent, lowest
from smallwits.core.game import State
from smallwits.core.solver import Solver, values_of
from smallwits.evaluation.audit import ask
from smallwits.solvers import limits
from smallwits.solvers.game_tree import GameTree, Line, positions_along
from smallwits.waiting import counting

GUIDED = 1_000
"""For so many questions, the solver picks the positions and checks each answer."""
FEW = 16


class ProofWalk:
    def __init__(
        self, agent: Agent, sign: int, target: int, max_positions: int, max_seconds: float
    ) -> None:
        self.agent, self.game, self.tree = agent, agent.game, GameTree(agent.game, sign, target)
        self.max_positions, self.max_seconds = max_positions, max_seconds
        self.started, self.asked = time.monotonic(), 0
        self.limit: str | None = None
        """In words, if one ended the walk."""
        self.generator = torch.Generator().manual_seed(0)
        self._count: Callable[[int], object]

    def run(self, solver: Solver | None) -> Line | None:
        """A game in which the agent falls short, if one is found within the limits."""
        with counting("Proving") as self._count:
            opening = torch.tensor([0])
            self._depth_first(self._riskiest_first(opening, solver) if solver else opening)
        return self.tree.short_line

    def _riskiest_first(self, new: Tensor, solver: Solver) -> Tensor:
        """Gives the nodes that it did not get to."""
        tree, nodes, sound = self.tree, new[:0], torch.zeros(0, self.game.num_moves).bool()
        while self.asked < GUIDED and (room := self._room()):
            own = tree.is_own(new)
            if not own.all():
                new = torch.cat([new[own], tree.expand(new[~own], self._choose)])
                continue
            if len(new):
                values = values_of(solver.move_scores(tree.states(new), distances=False))
                nodes, sound = torch.cat([nodes, new]), torch.cat([sound, values >= tree.target])
            if not len(nodes):
                return nodes
            share = sound.sum(1) / self.game.legal_moves(tree.states(nodes)).sum(1)
            order = share.argsort(stable=True)
            now, later = order[: min(FEW, room)], order[min(FEW, room) :]
            chosen = self._choose(tree.states(nodes[now]))
            for row in (chosen & ~sound[now]).any(1).nonzero()[:1, 0]:
                line = (*tree.line_to(int(nodes[now[row]])), int(chosen[row].nonzero()))
                tree.short_line = self._played_out(line, solver)
                return nodes[:0]
            new = tree.expand(nodes[now], lambda _, moves=chosen: moves)  # type: ignore[misc]
            nodes, sound = nodes[later], sound[later]
        return torch.cat([nodes, new])

    def _depth_first(self, nodes: Tensor) -> None:
        """It gets to the ends of games early, and needs little memory on a wide board."""
        stack = [nodes]
        while stack and (room := self._room()):
            # Batches grow, so that a slow agent is not asked much more than was needed.
            size = min(max(FEW, self.asked // 50), limits.chunk_size(self.game), room)
            nodes = stack.pop()
            while stack and len(nodes) < size:
                nodes = torch.cat([stack.pop(), nodes])
            if len(nodes) > size:
                stack.append(nodes[:-size])
            if len(nodes) and len(new := self.tree.expand(nodes[-size:], self._choose)):
                stack.append(new[torch.randperm(len(new), generator=self.generator)])
        if not any(map(len, stack)):
            self.limit = None

    def _played_out(self, line: Line, solver: Solver) -> Line:
        """The agent against the solver's quickest wins. No limit cuts a refutation short."""
        game, state = self.game, positions_along(self.game, line)[-1:]
        while not game.finished(state):
            own = game.player(state) == self.tree.sign
            move = (self._choose(state).byte() if own else solver.move_scores(state)).argmax(1)
            line, state = (*line, int(move)), game.step(state, move)
        return line

    def _choose(self, state: State) -> Tensor:
        self.asked += len(state)
        self._count(len(state))
        return lowest(ask(self.agent, state, self.game.legal_moves(state))[1])

    def _room(self) -> int:
        """How many more questions there may be."""
        if self.tree.short_line:
            return 0
        if time.monotonic() - self.started > self.max_seconds:
            self.limit = "To go further, raise max_seconds."
        elif self.asked >= self.max_positions:
            self.limit = "To go further, raise max_positions."
        elif self.tree.index.states.nbytes > limits.MAX_BYTES:
            self.limit = f"The positions so far fill the limit of {limits.MAX_BYTES / 1e9:g} GB."
        return 0 if self.limit else self.max_positions - self.asked

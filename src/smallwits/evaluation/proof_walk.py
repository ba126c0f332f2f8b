"""The order in which `prove` asks an agent: first where a mistake is likeliest, then everywhere."""

import time
from collections.abc import Callable
from math import inf

import torch
from torch import Tensor

from smallwits.core.agent import Agent, checked_policy
from smallwits.core.game import State
from smallwits.core.solver import Solver, values_of
from smallwits.runtime.progress import counting
from smallwits.solvers import limits
from smallwits.solvers.game_tree import GameTree, Line, positions_along

BEAM = 128
FEW = 16
MAX_BYTES = 4_000_000_000
OUT_OF_TIME = "To go further, raise max_seconds."


class ProofWalk:
    def __init__(
        self, agent: Agent, sign: int, target: int, max_positions: int, deadline: float
    ) -> None:
        self.agent, self.game, self.tree = agent, agent.game, GameTree(agent.game, sign, target)
        self.max_positions, self.deadline = max_positions, deadline
        self.asked = 0
        self.limit: str | None = None
        """In words, if one ended the walk."""
        self.generator = torch.Generator().manual_seed(0)
        self._count: Callable[[int], object]

    def run(self, solver: Solver | None) -> Line | None:
        """A game in which the agent falls short, if one is found within the limits."""
        self.tree.edges = None if solver else []  # A solved game is known to end.
        with counting("Proving") as self._count:
            self._depth_first(self._scout(solver) if solver else torch.tensor([0]))
        if not (self.tree.short_line or self.limit) and self.tree.has_cycle():
            raise limits.endless(self.game)
        return self.tree.short_line

    def _scout(self, solver: Solver) -> Tensor:
        """Turn by turn, asks where the fewest moves are sound. It gives the nodes passed over."""
        tree, nodes, passed = self.tree, torch.tensor([0]), list[Tensor]()
        target, until, slip = tree.target, inf, None
        while len(nodes) and self.asked < min(until, self.max_positions) and self._goes_on():
            if not (own := tree.is_own(nodes)).all():
                nodes = torch.cat([nodes[own], self._expand(nodes[~own])])
                continue
            if (values := self._move_values(nodes, solver)) is None:
                break
            order = ((values >= target).sum(1) / values.isfinite().sum(1)).argsort(stable=True)
            beam = order[: min(BEAM, self.max_positions - self.asked)]
            passed.append(nodes[order[len(beam) :]])
            policy = self._policy(tree.states(nodes[beam]))
            chosen = policy > 0
            if (worst := values[beam][chosen].min()) < target:
                likeliest = policy.where(values[beam] == worst, 0).argmax()
                row, move = divmod(int(likeliest), self.game.num_moves)
                slip = (*tree.line_to(int(nodes[beam[row]])), move)
                # A draw refutes a win, but a loss is the better lesson, so look a little further.
                target, until = 0, self.asked + (0 if worst < 0 else 2 * BEAM)
            nodes = self._expand(nodes[beam], chosen)
        if slip:
            tree.short_line = self._played_out(slip, solver)
        return torch.cat([*passed, nodes])

    def _move_values(self, nodes: Tensor, solver: Solver) -> Tensor | None:
        """None if a limit ends the walk first."""
        values = []
        for state in self.tree.states(nodes).split(FEW):
            if not self._goes_on():
                return None
            values.append(values_of(solver.move_scores(state, distances=False)))
        return torch.cat(values)

    def _depth_first(self, nodes: Tensor) -> None:
        """It gets to the ends of games early, and needs little memory on a wide board."""
        stack = [nodes] if len(nodes) else []
        while stack and self._goes_on():
            # Batches grow, so that a slow agent is not asked much more than was needed.
            size = min(max(FEW, self.asked // 50), limits.chunk_size(self.game))
            nodes = stack.pop()
            while stack and len(nodes) < size:
                nodes = torch.cat([stack.pop(), nodes])
            if len(nodes) > size:
                stack.append(nodes[:-size])
            if len(new := self._expand(self._within_limit(nodes[-size:]))):
                stack.append(new[torch.randperm(len(new), generator=self.generator)])

    def _played_out(self, line: Line, solver: Solver) -> Line:
        """Its likeliest moves against the solver's quickest wins. No limit cuts this short."""
        game, state = self.game, positions_along(self.game, line)[-1:]
        while not game.finished(state):
            own = game.player(state) == self.tree.sign
            move = (self._policy(state) if own else solver.move_scores(state)).argmax(1)
            line, state = (*line, int(move)), game.step(state, move)
        return line

    def _expand(self, nodes: Tensor, chosen: Tensor | None = None) -> Tensor:
        if not len(nodes):
            return nodes
        return self.tree.expand(nodes, lambda s: self._policy(s) > 0 if chosen is None else chosen)

    def _policy(self, state: State) -> Tensor:
        self.asked += len(state)
        self._count(len(state))
        return checked_policy(self.agent, self.agent.policy(state), self.game.legal_moves(state))

    def _within_limit(self, nodes: Tensor) -> Tensor:
        allowed = self.asked + self.tree.is_own(nodes).cumsum(0) <= self.max_positions
        if not allowed.all():
            self.limit = "To go further, raise max_positions."
        return nodes[allowed]

    def _goes_on(self) -> bool:
        if time.monotonic() > self.deadline:
            self.limit = OUT_OF_TIME
        elif self.tree.index.states.nbytes > MAX_BYTES:
            self.limit = f"The positions so far fill the limit of {MAX_BYTES / 1e9:g} GB."
        return not (self.limit or self.tree.short_line)

"""The search behind `prove`: first where a mistake is likeliest, and then everywhere."""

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
from smallwits.solvers.game_tree import GameTree, Line, has_cycle, positions_along

BEAM = 128
"""How many positions `_scout`'s beam search asks the agent about at each of its turns."""
SMALLEST_BATCH = 16
MAX_BYTES = 4_000_000_000
"""The most memory that the positions visited by `prove` may take."""
OUT_OF_TIME = "To go further, raise max_seconds."


class ProofWalk:
    """Looks for a game in which the agent, in seat `sign`, gets less than `target`."""

    def __init__(
        self, agent: Agent, sign: int, target: int, max_positions: int, deadline: float
    ) -> None:
        self.agent, self.game, self.sign, self.target = agent, agent.game, sign, target
        self.max_positions, self.deadline = max_positions, deadline
        self.asked = 0
        """How many positions the agent has been asked about."""
        self.limit: str | None = None
        """A sentence for the user, if a limit ended the walk."""
        self._tree = GameTree(self.game, sign)
        self._refutation: Line | None = None
        self._edges: list[Tensor] | None = None
        self._count: Callable[[int], object]

    def run(self, solver: Solver | None) -> Line | None:
        """A game that ends below `target`. None means there is none, unless `limit` is set."""
        # A solved game is known to end. In any other, keep the edges to look for a cycle.
        self._edges = None if solver else []
        with counting("Proving") as self._count:
            unvisited = self._scout(solver) if solver else torch.tensor([0])
            for nodes in self._tree.depth_first(unvisited, self._batch_size):
                if not self._goes_on():
                    break
                self._expand(self._within_limit(nodes))
        if self._refutation or self.limit:
            return self._refutation
        if self._edges and has_cycle(torch.cat(self._edges, dim=1), len(self._tree.index)):
            raise limits.endless(self.game)
        return None

    def _scout(self, solver: Solver) -> Tensor:
        """Beam-searches the positions in which the smallest share of moves still gets `target`.

        This usually finds a weak agent's mistake after few positions. Gives the nodes that are left
        to expand.
        """
        tree, nodes, skipped = self._tree, torch.tensor([0]), list[Tensor]()
        target, until, mistake = self.target, inf, None
        while len(nodes) and self.asked < min(until, self.max_positions) and self._goes_on():
            if not (own := tree.is_own(nodes)).all():
                nodes = torch.cat([nodes[own], self._expand(nodes[~own])])
                continue
            if (values := self._move_values(nodes, solver)) is None:
                break
            order = ((values >= target).sum(1) / values.isfinite().sum(1)).argsort(stable=True)
            beam = order[: min(BEAM, self.max_positions - self.asked)]
            skipped.append(nodes[order[len(beam) :]])
            policy = self._policy(tree.states(nodes[beam]))
            chosen = policy > 0
            if (worst := values[beam][chosen].min()) < target:
                likeliest = policy.where(values[beam] == worst, 0).argmax()
                row, move = divmod(int(likeliest), self.game.num_moves)
                mistake = (*tree.line_to(int(nodes[beam[row]])), move)
                # A draw already refutes "always wins", but a loss is more telling, so look for
                # one for two more turns.
                target, until = 0, self.asked + (0 if worst < 0 else 2 * BEAM)
            nodes = self._expand(nodes[beam], chosen)
        if mistake:
            self._refutation = self._played_out(mistake, solver)
        return torch.cat([*skipped, nodes])

    def _move_values(self, nodes: Tensor, solver: Solver) -> Tensor | None:
        """[nodes, moves]: the solver's values, or None if a limit ends the walk first."""
        values = []
        for state in self._tree.states(nodes).split(SMALLEST_BATCH):
            if not self._goes_on():
                return None
            values.append(values_of(solver.move_scores(state, distances=False)))
        return torch.cat(values)

    def _played_out(self, line: Line, solver: Solver) -> Line:
        """Finishes the game, with the agent's likeliest moves against the solver's fastest wins.

        The limits do not apply here, since a refutation must be a whole game.
        """
        game, state = self.game, positions_along(self.game, line)[-1:]
        while not game.finished(state):
            own = game.player(state) == self.sign
            move = (self._policy(state) if own else solver.move_scores(state)).argmax(1)
            line, state = (*line, int(move)), game.step(state, move)
        return line

    def _expand(self, nodes: Tensor, chosen: Tensor | None = None) -> Tensor:
        """Gives the nodes' new children. `chosen` holds the agent's moves, if already known."""
        if not len(nodes):
            return nodes
        found = self._tree.expand(
            nodes, lambda state: self._policy(state) > 0 if chosen is None else chosen
        )
        self._refutation = self._tree.line_below(self.target, found.endings)
        if self._edges is not None:
            self._edges.append(torch.stack([found.parents, found.children]).int())
        return found.new

    def _policy(self, state: State) -> Tensor:
        self.asked += len(state)
        self._count(len(state))
        return checked_policy(self.agent, self.agent.policy(state), self.game.legal_moves(state))

    def _batch_size(self) -> int:
        """Batches grow with the work done, so a slow agent is asked little more than needed."""
        return min(max(SMALLEST_BATCH, self.asked // 50), limits.chunk_size(self.game))

    def _within_limit(self, nodes: Tensor) -> Tensor:
        """The nodes that can be expanded without asking about more than `max_positions`."""
        allowed = self.asked + self._tree.is_own(nodes).cumsum(0) <= self.max_positions
        if not allowed.all():
            self.limit = "To go further, raise max_positions."
        return nodes[allowed]

    def _goes_on(self) -> bool:
        if time.monotonic() > self.deadline:
            self.limit = OUT_OF_TIME
        elif self._tree.index.states.nbytes > MAX_BYTES:
            self.limit = f"The positions so far fill the limit of {MAX_BYTES / 1e9:g} GB."
        return not (self.limit or self._refutation)

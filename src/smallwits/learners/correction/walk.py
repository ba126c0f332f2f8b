"""Visits every game that an agent can play as X or as O, while a solver fixes its mistakes."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor

from smallwits.core.agent import Agent
from smallwits.core.errors import UserError
from smallwits.core.game import State
from smallwits.core.solver import Solver, scores_after
from smallwits.learners.correction.lessons import Lessons
from smallwits.runtime.parallel import in_parallel
from smallwits.runtime.progress import counting
from smallwits.solvers import limits
from smallwits.solvers.game_tree import GameTree, Steps
from smallwits.solvers.index import ABSENT, Index
from smallwits.solvers.symmetry import BrokenSymmetryError, Symmetry


class CorrectedWalk:
    """Tries every reply, and follows the agent's top-scoring move that still achieves `target`.

    `target` is a result for the agent: 1 for a win, 0 for a draw.

    Symmetric positions are visited once. The walk stops where the agent has an immediate win,
    since the agent finds that by the rules and not by its network.
    """

    def __init__(
        self, agent: Agent, solver: Solver, symmetry: Symmetry, sign: int, target: int
    ) -> None:
        self.agent, self.game, self.solver, self.symmetry = agent, agent.game, solver, symmetry
        self.sign, self.target = sign, target
        self.lessons: list[list[Lessons]] = []
        """For each depth, batches of the agent's positions and the move followed in each."""
        self.exceptions: list[list[Lessons]] = []
        """Like `lessons`, but only the positions where the agent's first choice was a mistake."""
        self._previous = Index(self.game.initial(1, "cpu"))
        """The positions visited by the last `run`, from all of which `target` is achievable."""

    def run(self, quick_moves: int = 0) -> None:
        """Visits all the games. In the first `quick_moves` moves, only a fastest win will do."""
        self.lessons, self.exceptions = [], []
        tree = GameTree(self.game, self.sign, self.symmetry)
        with counting("Walking") as count:
            for depth, level in enumerate(tree.breadth_first()):
                self.lessons.append([])
                self.exceptions.append([])
                follow = partial(self._follow, tree, quick=depth < quick_moves)
                for steps, lessons, exceptions in in_parallel(follow, tree.batches(level)):
                    tree.add(steps)
                    _check_memory(tree)
                    self.lessons[depth] += lessons
                    self.exceptions[depth] += exceptions
                    count(sum(len(batch.moves) for batch in lessons))
        self._previous = tree.index

    def weighted_lessons(self) -> list[tuple[Lessons, float]]:
        """The examples in `lessons`, each batch weighted by the mean subtree size at its depth."""
        positions = sizes(self.lessons)
        return [
            (batch, sum(positions[depth:]) / positions[depth])
            for depth, level in enumerate(self.lessons)
            for batch in level
        ]

    def _follow(
        self, tree: GameTree, nodes: Tensor, quick: bool
    ) -> tuple[Steps, list[Lessons], list[Lessons]]:
        """Expands these nodes. Returns the moves taken, the agent's, and those corrected."""
        try:
            self.symmetry.check(tree.states(nodes))
        except BrokenSymmetryError:
            raise UserError("the game's symmetries fail in some position; correct them") from None
        lessons, exceptions = list[Lessons](), list[Lessons]()

        def choose(state: State) -> Tensor:
            legal = self.game.legal_moves(state)
            chosen, rows = torch.zeros_like(legal), self._without_immediate_win(state, legal)
            if len(rows):
                moves, is_replaced = self._best_acceptable(state := state[rows], quick)
                lessons.append(Lessons(state, moves))
                exceptions.append(Lessons(state[is_replaced], moves[is_replaced]))
                chosen[rows, moves] = True
            return chosen

        _, steps = tree.follow(nodes, choose)
        return steps, lessons, exceptions

    def _without_immediate_win(self, state: State, legal: Tensor) -> Tensor:
        """The rows of `state` in which no move wins at once."""
        rows, moves = legal.nonzero().T
        wins = self.sign * self.game.outcome(self.game.step(state[rows], moves)) > 0
        return (rows[wins].bincount(minlength=len(state)) == 0).nonzero()[:, 0]

    def _best_acceptable(self, state: State, quick: bool) -> tuple[Tensor, Tensor]:
        """The agent's highest-scoring acceptable move, and whether it scored another one higher."""
        every = torch.arange(len(state))
        scores, is_acceptable = self.agent.scores(state), self._acceptance_test(state, quick)
        order, rank = scores.argsort(dim=1, descending=True, stable=True), torch.zeros_like(every)
        rows = every
        while len(rows):  # The solver is slow, so it is asked about one candidate at a time.
            after = self.game.step(state[rows], order[rows, rank[rows]])
            rows = rows[~is_acceptable(rows, self.symmetry.representative(after)[0])]
            rank[rows] += 1
        return order[every, rank], rank > 0

    def _acceptance_test(self, state: State, quick: bool) -> Callable[[Tensor, State], Tensor]:
        """Returns `test(rows, after)`: whether each move from `state[rows]` is acceptable.

        The position `after` it must still achieve `target`. If `quick`, it must win fastest.
        """

        def scores(after: State) -> Tensor:
            return self.sign * scores_after(self.game, self.solver, after, quick)

        def achieves_target(_: Tensor, after: State) -> Tensor:
            achieves = self._previous.find(after) != ABSENT
            if not achieves.all():
                achieves[~achieves] = scores(after[~achieves]).sign() >= self.target
            return achieves

        if not quick:
            return achieves_target
        best = self.solver.best_scores(state)
        return lambda rows, after: scores(after) >= best[rows]


def sizes(levels: list[list[Lessons]]) -> list[int]:
    """The number of positions at each depth."""
    return [sum(len(batch.moves) for batch in level) for level in levels]


def _check_memory(tree: GameTree) -> None:
    if tree.index.states.nbytes > limits.MAX_BYTES:
        raise UserError(
            f"the agent's games fill the limit of {limits.MAX_BYTES / 1e9:g} GB;"
            " raise learner.self_play_epochs or learner.quick_moves, so that it wins sooner"
        )

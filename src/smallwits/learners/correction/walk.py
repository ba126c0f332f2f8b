"""One seat's games against every reply, with the solver mending each mistake on the way."""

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
from smallwits.solvers.index import ABSENT, Index
from smallwits.solvers.symmetry import BrokenSymmetryError, Symmetry


class MendedWalk:
    """Symmetric positions count once. One with a win on the spot needs no network, and is left."""

    def __init__(
        self, agent: Agent, solver: Solver, symmetry: Symmetry, sign: int, target: int
    ) -> None:
        self.agent, self.game, self.solver, self.symmetry = agent, agent.game, solver, symmetry
        self.sign, self.target = sign, target
        self.lessons: list[list[Lessons]] = []
        """By the number of moves made: every position in which it chose."""
        self.exceptions: list[list[Lessons]] = []
        """Those of them in which it was overruled."""
        self._known = Index(self.game.initial(1, "cpu"))

    def run(self, quick_moves: int = 0) -> None:
        """For the first `quick_moves` of a game, a slow win will not do."""
        self.lessons, self.exceptions = [], []
        index, done = Index(self.game.initial(1, "cpu")), 0
        with counting("Walking") as count:
            while len(level := index.states[done:]):
                done, parts = len(index), level.split(limits.chunk_size(self.game))
                expand = partial(self._expand, quick=len(self.lessons) < quick_moves)
                self.lessons.append([])
                self.exceptions.append([])
                for children, (states, moves), overruled in in_parallel(expand, parts):
                    index.add(children)
                    _check_size(index)
                    if len(moves):
                        self.lessons[-1].append(Lessons(states, moves))
                        self.exceptions[-1].append(Lessons(states[overruled], moves[overruled]))
                        count(len(moves))
        self._known = index

    def staked_lessons(self) -> list[tuple[Lessons, float]]:
        """A lesson's stake is the mean number of positions that hang on a move so early."""
        positions = sizes(self.lessons)
        return [
            (batch, sum(positions[made:]) / positions[made])
            for made, level in enumerate(self.lessons)
            for batch in level
        ]

    def _expand(self, state: State, quick: bool) -> tuple[State, Lessons, Tensor]:
        game, own = self.game, self.game.player(state) == self.sign
        try:
            self.symmetry.check(state)
        except BrokenSymmetryError:
            raise UserError("the game's symmetries fail in some position; correct them") from None
        rows, moves = game.legal_moves(state).nonzero().T
        after = game.step(state[rows], moves)
        unwon = own.index_fill(0, rows[self.sign * game.outcome(after) > 0], False)
        lessons, overruled = self._choose(state[unwon], quick)
        chosen = torch.full((len(state),), -1).masked_scatter(unwon, lessons.moves)
        after = after[(~own[rows] | (moves == chosen[rows])) & ~game.finished(after)]
        return self.symmetry.canonical(after)[0] if len(after) else after, lessons, overruled

    def _choose(self, state: State, quick: bool) -> tuple[Lessons, Tensor]:
        """The sound moves that the agent likes best, and where it likes another more."""
        every = torch.arange(len(state))
        if not len(state):
            return Lessons(state, every), every > 0
        scores, will_do = self.agent.scores(state), self._judge(state, quick)
        order = scores.argsort(dim=1, descending=True, stable=True)
        rows, rank = every, torch.zeros_like(every)
        while len(rows := rows[~will_do(rows, self._after(state[rows], order[rows, rank[rows]]))]):
            rank[rows] += 1
        return Lessons(state, order[every, rank]), rank > 0

    def _after(self, state: State, moves: Tensor) -> State:
        return self.symmetry.canonical(self.game.step(state, moves))[0]

    def _judge(self, state: State, quick: bool) -> Callable[[Tensor, State], Tensor]:
        """From some of its rows, and where their moves lead, to whether those will do."""

        def scores(after: State) -> Tensor:
            return self.sign * scores_after(self.game, self.solver, after, quick)

        def is_sound(_: Tensor, after: State) -> Tensor:
            sound = self._known.find(after) != ABSENT  # As is all that the last walk met.
            if not sound.all():
                sound[~sound] = scores(after[~sound]).sign() >= self.target
            return sound

        if not quick:
            return is_sound
        best = self.solver.best_scores(state)
        return lambda rows, after: scores(after) >= best[rows]


def sizes(levels: list[list[Lessons]]) -> list[int]:
    return [sum(len(batch.moves) for batch in level) for level in levels]


def _check_size(index: Index) -> None:
    if index.states.nbytes > limits.MAX_BYTES:
        raise UserError(
            f"the agent's games fill the limit of {limits.MAX_BYTES / 1e9:g} GB;"
            " raise learner.self_play_epochs or learner.quick_moves, so that it wins sooner"
        )

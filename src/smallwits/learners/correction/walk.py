"""One seat's games against every reply, with the solver mending each mistake on the way."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor

from smallwits.agents.afterstate import AfterstateAgent
from smallwits.core.errors import UserError
from smallwits.core.game import State
from smallwits.core.solver import Solver, scores_after
from smallwits.optim.losses import Loss
from smallwits.parallel import in_parallel
from smallwits.solvers import limits
from smallwits.solvers.index import ABSENT, Index
from smallwits.solvers.symmetry import Symmetry
from smallwits.waiting import counting


class Pairs(NamedTuple):
    """The position after a move that the walk made, and that after a rival move."""

    higher: State
    """The one that the network is to value more for X."""
    lower: State
    gaps: Tensor
    """By how much it now does, before tanh."""
    mended: Tensor
    """Whether the network preferred another move."""


class Choices(NamedTuple):
    after: State
    exceptions: int
    """The positions in which the network was overruled, or could not tell two moves apart."""
    pairs: list[Pairs]


class MendedWalk:
    """Symmetric positions count once. One with a win on the spot needs no network, and is left."""

    def __init__(
        self, agent: AfterstateAgent, solver: Solver, symmetry: Symmetry, sign: int, target: int
    ) -> None:
        self.agent, self.game, self.solver, self.symmetry = agent, agent.game, solver, symmetry
        self.sign, self.target = sign, target
        self.positions, self.exceptions = Counter[int](), Counter[int]()
        """By the number of moves made: where the network chose, and where it fell short."""
        self.pairs: list[Pairs] = []
        self._known = Index(self.game.initial(1, "cpu"))

    def run(self, reach: float, quick_moves: int = 0) -> None:
        """Keeps the pairs whose gap is under `reach`. For `quick_moves`, a slow win will not do."""
        self.positions, self.exceptions, self.pairs = Counter(), Counter(), []
        index, done, made = Index(self.game.initial(1, "cpu")), 0, 0
        with counting("Walking") as count:
            while len(level := index.states[done:]):
                done, parts = len(index), level.split(limits.chunk_size(self.game))
                expand = partial(self._expand, reach=reach, quick=made < quick_moves)
                for children, choices in in_parallel(expand, parts):
                    index.add(children)
                    self.positions[made] += len(choices.after)
                    self.exceptions[made] += choices.exceptions
                    self.pairs += choices.pairs
                    count(len(choices.after))
                    _check_size(index)
                made += 1
        self._known = index

    def _expand(self, state: State, reach: float, quick: bool) -> tuple[State, Choices]:
        game, own = self.game, self.game.player(state) == self.sign
        rows, moves = (game.legal_moves(state) & ~own[:, None]).nonzero().T
        choices = self._choose(state[own], reach, quick)
        after = torch.cat([game.step(state[rows], moves), choices.after])
        return self.symmetry.canonical(after[~game.finished(after)])[0], choices

    @torch.no_grad()
    def _choose(self, state: State, reach: float, quick: bool) -> Choices:
        """In each position, the sound move that the network likes best."""
        game, legal = self.game, self.game.legal_moves(state)
        after = game.successors(state)
        outcomes = self.sign * game.outcome(after.flatten(0, 1)).view_as(legal)
        unwon = ~(legal & (outcomes > 0)).any(1)
        if not len(state := state[unwon]):
            return Choices(state, 0, [])
        legal, outcomes, after = legal[unwon], outcomes[unwon], after[unwon]
        after[legal] = self.symmetry.canonical(after[legal])[0]
        going = legal & ~game.finished(after.flatten(0, 1)).view_as(legal)
        sums = outcomes.atanh().where(legal, -torch.inf)
        sums[going] = self.sign * self.agent.network(self.agent.encoding(after[going]))[:, 0]

        order = sums.argsort(dim=1, descending=True, stable=True)
        rows = every = torch.arange(len(state))
        will_do, rank = self._judge(state, quick), torch.zeros_like(every)
        while len(rows := rows[~will_do(rows, after[rows, order[rows, rank[rows]]])]):
            rank[rows] += 1
        moves = order[every, rank]
        made, its_sum = after[every, moves], sums[every, moves, None]

        rivals = legal & (after != made[:, None]).any(2)
        overruled = rivals & (Loss.VALUE.predict(sums) >= Loss.VALUE.predict(its_sum))
        gaps = its_sum - sums
        rows, others = (rivals & going & going[every, moves, None] & (gaps < reach)).nonzero().T
        higher, lower = (made[rows], after[rows, others])[:: self.sign]
        pairs = Pairs(higher, lower, gaps[rows, others], rank[rows] > 0)
        return Choices(made, int(overruled.any(1).sum()), [pairs])

    def _judge(self, state: State, quick: bool) -> Callable[[Tensor, State], Tensor]:
        """From some of its rows, and where their moves lead, to whether those will do."""

        def scores(after: State) -> Tensor:
            return self.sign * scores_after(self.game, self.solver, after, quick)

        def is_sound(_: Tensor, after: State) -> Tensor:
            sound = self._known.find(after) != ABSENT  # As is all that the last walk met.
            sound[~sound] = scores(after[~sound]).sign() >= self.target
            return sound

        if not quick:
            return is_sound
        best = self.solver.best_scores(state)
        return lambda rows, after: scores(after) >= best[rows]


def _check_size(index: Index) -> None:
    if index.states.nbytes > limits.MAX_BYTES:
        raise UserError(
            f"the agent's games fill the limit of {limits.MAX_BYTES / 1e9:g} GB;"
            " raise learner.self_play_epochs or learner.quick_moves, so that it wins sooner"
        )

"""The `Agent` interface, and helpers for turning scores into a policy."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Protocol, TypeVar

import torch
from torch import Tensor

from smallwits.core.errors import UserError
from smallwits.core.game import BaseGame, Game, State


class BaseAgent:
    """The base class of agents for any game, cribbage included. Board games use `Agent`."""

    game: BaseGame


DRAWN = "a move drawn by its probabilities"
AgentT = TypeVar("AgentT", bound=BaseAgent)
_reused: ContextVar[tuple["Agent", State, Tensor] | None] = ContextVar("reused", default=None)
"""Inside `Agent.reusing_policy`: the agent, the batch of positions, and its policy there."""


class Agent(BaseAgent, ABC):
    """Maps a batch of unfinished positions to a probability distribution over legal moves.

    The policy defines how the agent plays. The audit, `prove`, matches and `play` all use it.
    """

    game: Game
    score_name = "chance"
    """The column heading under which `analyze` shows `scores`. A "value" is from -1 to 1."""
    best_name = "its best move"
    """How reports refer to `best_moves`, as in "when it plays its best move"."""
    drawn_name: str | None = None
    """How reports refer to moves sampled from `policy`, if they are not always `best_moves`."""
    effort = 1
    """Roughly how many positions the agent evaluates per move. It predicts an audit's cost."""

    @abstractmethod
    def policy(self, state: State) -> Tensor:
        """[batch, moves]: the probability of each move, 0 where it is illegal."""

    def scores(self, state: State) -> Tensor:
        """[batch, moves]: the agent's rating of each legal move, as `analyze` shows it."""
        return self._policy_or_reused(state)

    def best_moves(self, state: State) -> Tensor:
        """[batch, moves]: True for the likeliest move and any that tie with it."""
        return argmax_mask(self._policy_or_reused(state), self.game.legal_moves(state))

    def answer(self, state: State) -> tuple[Tensor, Tensor]:
        """`policy` and `best_moves`, on the CPU. Raises UserError if either breaks its contract."""
        legal = self.game.legal_moves(state).cpu()
        with self.reusing_policy(state) as policy:
            policy = checked_policy(self, policy, legal)
            return policy, _checked_best_moves(self, self.best_moves(state), legal)

    @contextmanager
    def reusing_policy(self, state: State) -> Iterator[Tensor]:
        """Computes the policy once, for the default `best_moves` and `scores` to reuse.

        Otherwise an expensive agent would be asked several times about the same batch. The
        result is dropped when the block ends, as the agent may have changed by the next call.
        """
        policy = self._policy_or_reused(state)
        token = _reused.set((self, state, policy))
        try:
            yield policy
        finally:
            _reused.reset(token)

    def opinion(self, state: State) -> tuple[Tensor, Tensor]:
        """`scores` and `best_moves`. An agent that searches overrides this to search only once."""
        return self.scores(state), self.best_moves(state)

    def position_values(self, state: State) -> Tensor | None:
        """[batch]: the result that the agent expects for the mover. None if it has no values."""
        if self.score_name != "value":
            return None
        return self.scores(state).where(self.game.legal_moves(state), -torch.inf).amax(1)

    def draw_moves(self, state: State, generator: torch.Generator) -> Tensor:
        """[batch]: one move per position, sampled from the policy."""
        return torch.multinomial(self.policy(state), 1, generator=generator)[:, 0]

    def held_to_best(self) -> "Agent":
        """The agent, restricted to its best moves. One that searches is returned unchanged."""
        return self if self.as_searcher() else BestMoves(self)

    def as_searcher(self) -> "Searcher | None":
        """The agent itself if it has a tree search of adjustable strength, and otherwise None."""
        return None

    def with_depth(self, depth: int) -> "Agent":
        """A copy of the agent that looks `depth` moves ahead."""
        raise UserError("this agent has no depth; leave that out, or choose agent=minimax")

    def as_traceable(self) -> "Agent | None":
        """A version without search or look-up tables, for ONNX export. None if there is none."""
        return None

    def seconds_per_move(self) -> float:
        """The measured time per move of a user's agent. Built-in agents give 0 and set `effort`."""
        return 0.0

    @property
    def play_name(self) -> str:
        """How reports refer to the moves that the agent makes in games."""
        return self.drawn_name or self.best_name

    def move(self, position: str) -> int:
        """The agent's best move (the lowest, if tied), numbered from the game's `first_label`."""
        best = self.best_moves(self.game.parse_unfinished(position))[0]
        return self.game.first_label + int(best.nonzero()[0])

    def _policy_or_reused(self, state: State) -> Tensor:
        if reused := _reused.get():
            agent, asked, policy = reused
            if agent is self and asked is state:
                return policy
        return self.policy(state)


class Searcher(Protocol):
    """An agent with a tree search, whose strength is its number of simulations per move."""

    simulations: int

    def with_simulations(self, simulations: int) -> Agent:
        """A copy of the agent at another strength. With 0 simulations it does not search."""


class BestMoves(Agent):
    """Wraps an agent so that it makes only its best moves, choosing uniformly among ties."""

    def __init__(self, agent: Agent) -> None:
        self.agent, self.game, self.effort = agent, agent.game, agent.effort
        self.score_name, self.best_name = agent.score_name, agent.best_name

    def policy(self, state: State) -> Tensor:
        return normalize(self.agent.best_moves(state))

    def scores(self, state: State) -> Tensor:
        return self.agent.scores(state)


class LowestBestMove(BestMoves):
    """Wraps an agent so that it is deterministic: it makes its lowest-numbered best move."""

    def policy(self, state: State) -> Tensor:
        return lowest(self.agent.best_moves(state)).float()

    def as_traceable(self) -> Agent | None:
        network = self.agent.as_traceable()
        return network and LowestBestMove(network)


def _checked_best_moves(agent: Agent, best: Tensor, legal: Tensor) -> Tensor:
    best = best.cpu().bool().contiguous()
    if best.shape != legal.shape or (best & ~legal).any() or not best.any(1).all():
        raise UserError(
            f"{type(agent).__name__}.best_moves must be True for one or more moves,"
            " all of them legal"
        )
    return best


def checked_policy(agent: Agent, policy: Tensor, legal: Tensor) -> Tensor:
    """The policy, on the CPU. Raises UserError unless it is a distribution over legal moves."""
    name, policy = type(agent).__name__, policy.detach().cpu().contiguous()
    if policy.shape != legal.shape:
        raise UserError(f"{name}.policy must have the shape [batch, num_moves]")
    sums_to_one = ((policy.sum(1) - 1).abs() < 1e-3).all()
    if not (sums_to_one and policy.min() >= 0 and not (policy * ~legal).any()):
        raise UserError(f"{name}.policy must be a distribution over legal moves")
    return policy


def argmax_mask(scores: Tensor, legal: Tensor) -> Tensor:
    """Marks the legal moves with the highest score: at least one, even among NaN or -inf scores."""
    scores = scores.nan_to_num().masked_fill(~legal, -torch.inf)
    return legal & (scores == scores.amax(1, keepdim=True))


def lowest(moves: Tensor) -> Tensor:
    """Keeps only the first True in each row of a [batch, moves] mask."""
    return moves & (moves.cumsum(1) == 1)


def normalize(weights: Tensor) -> Tensor:
    """Scales each row to sum to 1. A mask becomes the uniform distribution over its moves."""
    return (weights / weights.sum(1, keepdim=True)).nan_to_num()

"""The Agent seam."""

from abc import ABC, abstractmethod
from typing import Protocol, TypeVar

import torch
from torch import Tensor

from smallwits.core.errors import UserError
from smallwits.core.game import BaseGame, Game, State


class BaseAgent:
    """Whatever plays a game. Board games have `Agent`."""

    game: BaseGame


AgentT = TypeVar("AgentT", bound=BaseAgent)


class Agent(BaseAgent, ABC):
    """A batch of unfinished positions in, a distribution over their legal moves out.

    The policy is how the agent plays: an audit, a proof, a match and `play` all go by it.
    """

    game: Game
    score_name = "chance"
    """What `scores` holds, as a column heading."""
    best_name = "its best move"
    drawn_name: str | None = None
    """How it picks a move in play, if that is not simply one of its best."""
    effort = 1
    """About how many positions it looks at to choose a move."""

    @abstractmethod
    def policy(self, state: State) -> Tensor:
        """[batch, moves]: the probability of each move, 0 where it is illegal."""

    def scores(self, state: State) -> Tensor:
        """[batch, moves]: what the agent thinks of each legal move, for people to read."""
        return self.policy(state)

    def best_moves(self, state: State) -> Tensor:
        """[batch, moves]: True for the likeliest move and any that tie with it."""
        return argmax_mask(self.policy(state), self.game.legal_moves(state))

    def answer(self, state: State) -> tuple[Tensor, Tensor]:
        """`policy` and `best_moves`, from one question unless it has best moves of its own."""
        policy = self.policy(state).detach()
        legal = self.game.legal_moves(state)
        if policy.shape != legal.shape:
            raise UserError(f"{type(self).__name__}.policy must have the shape [batch, num_moves]")
        own = self._overrides("best_moves")
        return policy, self.best_moves(state) if own else argmax_mask(policy, legal)

    def opinion(self, state: State) -> tuple[Tensor, Tensor]:
        """`scores` and `best_moves`, which an agent that thinks long can give in one go."""
        return self.scores(state), self.best_moves(state)

    def draw_moves(self, state: State, generator: torch.Generator) -> Tensor:
        """[batch]: one move per position, drawn from the policy."""
        return torch.multinomial(self.policy(state), 1, generator=generator)[:, 0]

    def held_to_best(self) -> "Agent":
        """The same agent, making only its best moves. One that searches does so anyway."""
        return self if self.as_searcher() else BestMoves(self)

    def as_searcher(self) -> "Searcher | None":
        """The agent itself, if it searches and can be told for how long."""
        return None

    def with_depth(self, depth: int) -> "Agent":
        """A copy that looks so many moves ahead."""
        raise UserError("this agent has no depth; leave that out, or choose agent=minimax")

    def as_traceable(self) -> "Agent | None":
        """The same agent without search, if its policy can be a network and the rules alone."""
        return None

    def seconds_per_move(self) -> float:
        """As measured, for an agent from outside. Ours go by `effort`, which needs no clock."""
        return 0.0

    @property
    def play_name(self) -> str:
        return self.drawn_name or self.best_name

    def move(self, position: str) -> int:
        """Its best move in a typed position; the lowest, if several tie."""
        best = self.best_moves(self.game.parse_unfinished(position))[0]
        return self.game.first_label + int(best.nonzero()[0])

    def _overrides(self, method: str) -> bool:
        return getattr(getattr(self, method), "__func__", None) is not getattr(Agent, method)


class Searcher(Protocol):
    simulations: int

    def with_simulations(self, simulations: int) -> Agent:
        """A copy at another strength. With 0 it does not search."""


class BestMoves(Agent):
    """Another agent, held to its best moves. It draws one if several tie."""

    def __init__(self, agent: Agent) -> None:
        self.agent, self.game, self.effort = agent, agent.game, agent.effort
        self.score_name, self.best_name = agent.score_name, agent.best_name

    def policy(self, state: State) -> Tensor:
        return normalize(self.agent.best_moves(state))

    def scores(self, state: State) -> Tensor:
        return self.agent.scores(state)


class LowestBestMove(BestMoves):
    """Another agent with a tie rule: it makes the lowest of its best moves."""

    def policy(self, state: State) -> Tensor:
        return lowest(self.agent.best_moves(state)).float()

    def as_traceable(self) -> Agent | None:
        network = self.agent.as_traceable()
        return network and LowestBestMove(network)


def ask(
    agent: Agent, state: State, legal: Tensor, dtype: torch.dtype | None = torch.double
) -> tuple[Tensor, Tensor]:
    """Its policy and its best moves, once they are seen to be legal."""
    policy, best = agent.answer(state)
    policy, best = checked_policy(agent, policy, legal, dtype), best.cpu().bool().contiguous()
    if best.shape != legal.shape or (best & ~legal).any() or not best.any(1).all():
        raise UserError(
            f"{type(agent).__name__}.best_moves must be True for one or more moves,"
            " all of them legal"
        )
    return policy, best


def checked_policy(
    agent: Agent, policy: Tensor, legal: Tensor, dtype: torch.dtype | None = None
) -> Tensor:
    name, policy = type(agent).__name__, policy.detach().to("cpu", dtype).contiguous()
    if policy.shape != legal.shape:
        raise UserError(f"{name}.policy must have the shape [batch, num_moves]")
    sums_to_one = ((policy.sum(1) - 1).abs() < 1e-3).all()
    if not (sums_to_one and policy.min() >= 0 and not (policy * ~legal).any()):
        raise UserError(f"{name}.policy must be a distribution over legal moves")
    return policy


def argmax_mask(scores: Tensor, legal: Tensor) -> Tensor:
    """The legal moves with the greatest score. There is one even if the scores are not finite."""
    scores = scores.nan_to_num().masked_fill(~legal, -torch.inf)
    return legal & (scores == scores.amax(1, keepdim=True))


def lowest(moves: Tensor) -> Tensor:
    """[batch, moves]: only the first True of each row."""
    return moves & (moves.cumsum(1) == 1)


def normalize(weights: Tensor) -> Tensor:
    """Each row scaled to sum to 1. A mask gives the uniform choice among its moves."""
    return (weights / weights.sum(1, keepdim=True)).nan_to_num()

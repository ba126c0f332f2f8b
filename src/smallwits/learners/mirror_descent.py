"""Mirror descent from sampled games, for a network that must near an equilibrium.

A round's decisions are pooled by information state. There the policy takes a step along the mean
advantages, and the network is fitted to the result. The step is Euclidean, so that a move which had
been dropped can come back at once. Such steps circle an equilibrium, so either the entropy damps
them, or a second network is fitted to their average, and is the agent.
"""

from dataclasses import dataclass
from typing import Annotated, Any, Literal, NamedTuple

import torch
from pydantic import Field
from torch import Tensor, nn

from smallwits.agents.move_network import MoveNetworkAgent
from smallwits.core.agent import Agent, normalize
from smallwits.core.bounds import NonNegative, Positive, Probability
from smallwits.core.game import State, information_states
from smallwits.core.metrics import Metrics
from smallwits.core.traits import ANY_GAME
from smallwits.learners.network import ILLEGAL, NetworkLearner
from smallwits.learners.rounds import Round
from smallwits.optim.descent import Descent
from smallwits.runtime.seeds import seeded_generator
from smallwits.solvers.extensive.moves import draw, draw_outcomes
from smallwits.solvers.index import Index, first_places

LEAST_TARGET = 0.002
"""Cross-entropy would drive the logit of a move with no probability down for ever."""
MOST_REMEMBERED, AVERAGE_BATCH = 200_000, 2048


class Pool(NamedTuple):
    """One row for each information state that a round met. Moves are as the encoding shows them."""

    keys: Tensor
    features: Tensor
    legal: Tensor
    policy: Tensor
    values: Tensor
    behaviour: Tensor
    """The policy with its exploration, by which the moves were drawn."""
    reaches: Tensor
    """The product of the policy's probabilities for the player's own earlier moves."""


class Decisions(NamedTuple):
    slots: Tensor
    """The row of the pool, times the number of moves, plus the move."""
    returns: Tensor


@dataclass(frozen=True)
class PooledRound(Round[Decisions]):
    pool: Pool


@dataclass(kw_only=True, eq=False)
class MirrorDescent(NetworkLearner[Decisions]):
    step_size: Positive
    exploration: Probability
    td_lambda: Probability
    entropy_weight: NonNegative
    final_entropy_weight: NonNegative
    value_loss_weight: NonNegative
    fit: Literal["cross_entropy", "squared"]
    updates_per_round: Annotated[int, Field(ge=1, le=100_000)]
    average_updates: Annotated[int, Field(ge=0, le=100_000)]
    allowed_traits = ANY_GAME

    def __post_init__(self) -> None:
        super().__post_init__()
        self.build_network(outputs := self.game.num_moves + 1)
        self.average = AveragePolicy(self.new_descent(outputs)) if self.average_updates else None
        self.agents_network = self.average.descent.network if self.average else self.network

    def agent(self) -> Agent:
        return MoveNetworkAgent(self.agents_network, self.encoding, self.device, has_logits=True)

    def network_state(self) -> dict[str, Tensor]:
        return self.agents_network.state_dict()

    def warm_start(self, network_state: dict[str, Tensor]) -> None:
        for network in self.network, self.agents_network:
            network.load_state_dict(network_state)

    @property
    def explorer(self) -> int:
        """The seat that explores in this round. The other learns nothing from such games."""
        return 1 - 2 * (self.round_number % 2)

    @torch.no_grad()
    def play_round(self) -> PooledRound:
        game, count = self.game, self.parallel_games
        generator = seeded_generator(self.seed, self.round_number, device="cpu")
        state, going, outcomes = game.initial(count, "cpu"), torch.arange(count), torch.zeros(count)
        reaches, pools, plies, rows = torch.ones(2 * count), list[Pool](), [], 0
        for _ in range(game.max_length):
            players, moves = game.player(state), torch.zeros_like(going)
            uniforms = 1 - torch.rand(len(going), generator=generator)
            if len(at := (players == 0).nonzero()[:, 0]):
                moves[at] = draw_outcomes(game, state.index_select(0, at), uniforms[at])
            if len(at := players.nonzero()[:, 0]):
                sides = 2 * going[at] + (players[at] < 0)  # A side is one player in one game.
                pool, shown, numbers = self._pooled(state.index_select(0, at), reaches[sides])
                slots = numbers * game.num_moves
                slots += draw(pool.behaviour.index_select(0, numbers), uniforms[at])
                moves[at] = shown.take(slots)
                reaches[sides] *= pool.policy.take(slots)
                pools.append(pool)
                plies.append((sides, slots + rows * game.num_moves))
                rows += len(pool.keys)
            state = game.step(state, moves)
            is_over = game.finished(state)
            outcomes[going[is_over]] = game.outcome(state[is_over]).float()
            if not len(at := (~is_over).nonzero()[:, 0]):
                break
            state, going = state.index_select(0, at), going[at]
        pool = Pool(*map(torch.cat, zip(*pools, strict=True)))
        sides, slots = map(torch.cat, zip(*plies, strict=True))
        returns = self._returns(pool, plies, outcomes)
        # After hidden moves, one information state can arise at several plies.
        numbers, firsts = _numbered(pool.keys)
        merged = (numbers[:, None] * game.num_moves + torch.arange(game.num_moves)).take(slots)
        pool = Pool(*(column.index_select(0, firsts) for column in pool))
        return PooledRound(Decisions(merged, returns), sides // 2, outcomes, pool)

    def _pooled(self, state: State, reaches: Tensor) -> tuple[Pool, Tensor, Tensor]:
        """A ply's pool, the real move for each of its slots, and each state's row in it."""
        keys = information_states(self.game, state)
        numbers, firsts = _numbered(keys)
        state, keys = state.index_select(0, firsts), keys.index_select(0, firsts)
        features, shown = self.encoding(state), self.encoding.shown_moves(state)
        legal = self.game.legal_moves(state).gather(1, shown)
        logits, values = _outputs(self.network, features.to(self.device), legal.to(self.device))
        # Replace NaNs, so that a diverged network can finish its games and report its NaN loss.
        policy = logits.softmax(1).cpu().nan_to_num(1) * legal
        explores = self.exploration * (keys[:, :1] == self.explorer)
        behaviour = policy.lerp(normalize(legal.float()), explores)
        pool = Pool(keys, features, legal, policy, values.cpu(), behaviour, reaches[firsts])
        return pool, shown, numbers

    def _returns(self, pool: Pool, plies: list[tuple[Tensor, Tensor]], outcomes: Tensor) -> Tensor:
        """Each decision's lambda-return, from the same player's later ones, less its exploring."""
        later, returns = torch.stack([outcomes, -outcomes], 1).flatten(), []
        traces = self.td_lambda * pool.policy / pool.behaviour
        for sides, slots in reversed(plies):
            returns.append(found := later[sides])
            later[sides] = pool.values[slots // self.game.num_moves].lerp(found, traces.take(slots))
        return torch.cat(returns[::-1])

    def learn_round(self, played: Round[Decisions], games: int) -> Metrics:
        assert isinstance(played, PooledRound)
        pool, (slots, returns) = played.pool, played.rows_of_first(games)
        counts, totals = (
            slots.bincount(weights, pool.legal.numel()).view_as(pool.legal)
            for weights in (None, returns)
        )
        visits = counts.sum(1)
        surprises = totals - counts * pool.values[:, None]
        gains = (surprises / pool.behaviour / visits[:, None]).where(counts > 0, 0)
        # An estimate from more games is surer, and a state that is met more often matters more.
        weights = (visits / self.parallel_games).sqrt()
        learns = (pool.keys[:, 0] == self.explorer) | (self.exploration == 0)
        policy = self.stepped(pool.policy, pool.legal, gains, self.step_size * weights * learns)
        values = pool.values + (pool.policy * gains).sum(1) * learns
        batch = [it.to(self.device) for it in (pool.features, pool.legal, policy, values, weights)]
        loss = self.descent.optimize(self.loss(*batch) for _ in range(self.updates_per_round))
        metrics = {"train/loss": loss, "train/rows_per_game": len(slots) / games}
        if self.average:
            self.average.add(pool, (self.round_number + 1) * pool.reaches * (visits > 0))
            self.average.descent.set_lr(*self.constant_lr_span())
            generator = seeded_generator(self.seed, self.round_number, 1, device="cpu")
            loss = self.average.fit(self.average_updates, generator, self.device)
            metrics["train/average_loss"] = loss
        return metrics

    def stepped(self, policy: Tensor, legal: Tensor, gains: Tensor, sizes: Tensor) -> Tensor:
        """The policy after a step along `gains`. The entropy's weight falls as the rate does."""
        share = self.scheduler.factor(*self.constant_lr_span()) if self.scheduler else 1
        weight = share * self.entropy_weight + (1 - share) * self.final_entropy_weight
        gains = gains - weight * policy.clamp(min=1e-9).log()
        advantages = gains - (policy * gains).sum(1, keepdim=True)
        return (policy + sizes[:, None] * advantages) * legal

    def loss(
        self, features: Tensor, legal: Tensor, policy: Tensor, values: Tensor, weights: Tensor
    ) -> Tensor:
        logits, found = _outputs(self.network, features, legal)
        if self.fit == "squared":
            errors = (logits.softmax(1) - policy).square()
        else:
            errors = -normalize(policy.clamp(min=LEAST_TARGET) * legal) * logits.log_softmax(1)
        return (errors.sum(1) + self.value_loss_weight * weights * (found - values).square()).mean()

    def describe(self) -> str:
        rounds = f"It plays itself, and learns in rounds of {self.parallel_games:,} games"
        return f"{rounds}; {self.descent.weight_count:,} weights"

    def state_dict(self) -> dict[str, Any]:
        return super().state_dict() | {"average": self.average and self.average.state_dict()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        super().load_state_dict(state)
        if self.average:
            self.average.load_state_dict(state["average"])


class AveragePolicy:
    """A network fitted to the mean of the policies so far, in the states that games have met."""

    def __init__(self, descent: Descent) -> None:
        self.descent = descent
        self.memory: dict[str, Tensor] = {}
        """By information state: its key, its features, its legal moves and its summed policies."""

    def add(self, pool: Pool, weights: Tensor) -> None:
        met = {name: getattr(pool, name) for name in ("keys", "features", "legal")}
        met["sums"] = torch.zeros_like(pool.policy)
        known = self.memory or {name: column[:0] for name, column in met.items()}
        index = Index(known["keys"])
        numbers = index.add(pool.keys) if len(index) < MOST_REMEMBERED else index.find(pool.keys)
        is_new = numbers >= len(known["keys"])
        self.memory = {name: torch.cat([known[name], met[name][is_new]]) for name in met}
        sums = weights[:, None] * pool.policy
        self.memory["sums"].index_add_(0, numbers[numbers >= 0], sums[numbers >= 0])

    def fit(self, updates: int, generator: torch.Generator, device: str) -> float:
        rows = torch.randperm(len(self.memory["keys"]), generator=generator)[:AVERAGE_BATCH]
        features, legal, sums = (
            self.memory[name][rows].to(device) for name in ("features", "legal", "sums")
        )
        targets, network = normalize(sums), self.descent.network
        logits = (_outputs(network, features, legal)[0] for _ in range(updates))
        return self.descent.optimize(-(targets * it.log_softmax(1)).sum(1).mean() for it in logits)

    def state_dict(self) -> dict[str, Any]:
        return self.descent.state_dict() | {"memory": self.memory}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.descent.load_state_dict(state)
        self.memory = state["memory"]


def _numbered(keys: Tensor) -> tuple[Tensor, Tensor]:
    """Each row's number among the distinct ones, and the first row that has each number."""
    numbers = (index := Index(keys[:0])).add(keys)
    return numbers, torch.from_numpy(first_places(numbers.numpy(), len(index)))


def _outputs(network: nn.Module, features: Tensor, legal: Tensor) -> tuple[Tensor, Tensor]:
    """The moves' logits, and the value."""
    raw = network(features)
    return raw[:, :-1].where(legal, ILLEGAL), raw[:, -1]

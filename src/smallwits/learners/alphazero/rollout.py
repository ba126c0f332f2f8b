"""Self-play with search: a batch of games, and the targets that their searches give."""

from copy import copy
from typing import NamedTuple

import torch
from torch import Tensor

from smallwits.agents.searching import SearchAgent
from smallwits.core.game import Rules, State
from smallwits.learners.alphazero.cache import EvaluationCache
from smallwits.learners.alphazero.replay_buffer import ReplayBuffer
from smallwits.search import SearchResult


class TargetSettings(NamedTuple):
    """conf/learner/alphazero.yaml explains each."""

    td_lambda: float
    trace_cutoff: float
    prior_power: float
    value_scale: float


class Turn(NamedTuple):
    """One move of the games that were still going."""

    games: Tensor
    states: State
    policies: Tensor
    values: Tensor
    """Of the search's best move, for X."""
    followed: Tensor
    """From 0 to 1, how far what came next speaks for the position: its move was about the best."""


class Round(NamedTuple):
    rows: ReplayBuffer
    game_of_row: Tensor
    outcomes: Tensor

    def first(self, games: int) -> ReplayBuffer:
        """The rows of the first so many games."""
        return ReplayBuffer(*(part[self.game_of_row < games] for part in self.rows))


def play_games(
    agent: SearchAgent, state: State, settings: TargetSettings, generator: torch.Generator
) -> Round:
    game, state, turns = agent.game, state.clone(), []
    cache = EvaluationCache(agent.policy_value, state, game.num_moves)
    agent = copy(agent)  # The cache must not outlive the round.
    agent.policy_value = cache  # type: ignore[method-assign]
    while len(games := (~game.finished(state)).nonzero()[:, 0]):
        before = state[games]
        found = agent.search(before)
        policies = improved_policy(found, settings)
        best = found.action_scores(agent.settings).argmax(1, keepdim=True)
        moves = torch.multinomial(policies, 1, generator=generator)
        values, played = (found.values.gather(1, move)[:, 0] for move in (best, moves))
        unproven = ~found.proven.gather(1, best)[:, 0]
        followed = (1 - (values - played) / settings.trace_cutoff).clamp(0, 1) * unproven
        turns.append(Turn(games, before, policies, values * game.player(before), followed))
        state[games] = game.step(before, moves[:, 0])
    outcomes = game.outcome(state)
    game_of_row = torch.cat([turn.games for turn in reversed(turns)])  # In the order of `_rows`.
    return Round(_rows(game, turns, outcomes, settings.td_lambda), game_of_row, outcomes)


def improved_policy(found: SearchResult, settings: TargetSettings) -> Tensor:
    """From the moves' values, as Danihelka et al. (2022) do: a few visits say too little."""
    logits = (
        settings.prior_power * (found.priors + 1e-6).log() + settings.value_scale * found.values
    )
    return logits.where(found.candidates, -torch.inf).softmax(1)


def _rows(rules: Rules, turns: list[Turn], outcomes: Tensor, td_lambda: float) -> ReplayBuffer:
    """Value targets blend the later searches and the result, as far as best moves were played."""
    later, rows = outcomes.clone(), []
    for turn in reversed(turns):
        later[turn.games] = turn.values.lerp(later[turn.games], td_lambda * turn.followed)
        rows.append((turn.states, turn.policies, later[turn.games] * rules.player(turn.states)))
    return ReplayBuffer(*map(torch.cat, zip(*rows, strict=True)))

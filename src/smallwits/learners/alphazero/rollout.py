"""AlphaZero's self-play: a batch of games played by search, and their policy and value targets."""

from typing import NamedTuple

import torch
from torch import Tensor

from smallwits.agents.searching import SearchAgent
from smallwits.core.game import Rules, State
from smallwits.learners.alphazero.cache import EvaluationCache
from smallwits.learners.alphazero.replay_buffer import ReplayBuffer
from smallwits.learners.rounds import Round
from smallwits.search import SearchResult


class TargetSettings(NamedTuple):
    """Settings for the training targets. conf/learner/alphazero.yaml explains each."""

    td_lambda: float
    trace_cutoff: float
    prior_power: float
    value_scale: float


class SearchedPly(NamedTuple):
    """The searches for one move of every game that was still unfinished."""

    games: Tensor
    """The indices of those games in the batch."""
    states: State
    policies: Tensor
    values: Tensor
    """The search's value of its best move, for X."""
    traces: Tensor
    """From 0 to 1: how much the rest of the game counts in this position's value target.

    It is 1 if the move played was as good as the best, and 0 if it was worse by `trace_cutoff`.
    It is also 0 if the search proved the position's value, which then needs no correction.
    """


def play_games(
    agent: SearchAgent, openings: State, settings: TargetSettings, generator: torch.Generator
) -> Round[ReplayBuffer]:
    """Play one game from each of `openings`, sampling each move from its policy target."""
    game, state, plies = agent.game, openings.clone(), []
    cache = EvaluationCache(agent.policy_value, state, game.num_moves)
    while len(games := (~game.finished(state)).nonzero()[:, 0]):
        before = state[games]
        found = agent.search(before, cache)
        policies = improved_policy(found, settings)
        best = found.action_scores(agent.settings).argmax(1, keepdim=True)
        moves = torch.multinomial(policies, 1, generator=generator)

        best_values = found.values.gather(1, best)[:, 0]
        regrets = best_values - found.values.gather(1, moves)[:, 0]
        unproven = ~found.proven.gather(1, best)[:, 0]
        traces = (1 - regrets / settings.trace_cutoff).clamp(0, 1) * unproven
        values_for_x = best_values * game.player(before)
        plies.append(SearchedPly(games, before, policies, values_for_x, traces))
        state[games] = game.step(before, moves[:, 0])
    return _with_value_targets(game, plies, game.outcome(state), settings.td_lambda)


def improved_policy(found: SearchResult, settings: TargetSettings) -> Tensor:
    """[batch, moves]: the policy target, made from the moves' values as in Danihelka et al. (2022).

    The original AlphaZero uses visit counts, which are too coarse after only a few simulations.
    """
    logits = (
        settings.prior_power * (found.priors + 1e-6).log() + settings.value_scale * found.values
    )
    return logits.where(found.candidates, -torch.inf).softmax(1)


def _with_value_targets(
    rules: Rules, plies: list[SearchedPly], outcomes: Tensor, td_lambda: float
) -> Round[ReplayBuffer]:
    """Compute lambda returns over the searches' values, working back from each game's result."""
    returns, rows = outcomes.clone(), []
    for ply in reversed(plies):
        returns[ply.games] = ply.values.lerp(returns[ply.games], td_lambda * ply.traces)
        value_targets = returns[ply.games] * rules.player(ply.states)
        rows.append((ply.games, ply.states, ply.policies, value_targets))
    game_of_row, states, policies, values = map(torch.cat, zip(*rows, strict=True))
    return Round(ReplayBuffer(states, policies, values), game_of_row, outcomes)

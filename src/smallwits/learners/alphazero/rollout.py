"""Self-play with search: a batch of games, and the targets that their searches give."""

from typing import NamedTuple

import torch
from torch import Tensor

from smallwits.agents.searching import SearchAgent
from smallwits.games import Rules, State
from smallwits.learners.replay import ReplayBuffer
from smallwits.search import SearchResult

PRIOR_KEPT = 0.5
"""The power of the prior in the policy target. At 1, repeated steps would make it overconfident."""
LOGITS_PER_VALUE = 5.0
"""Logits that the policy target gains per unit of a move's value."""
DETOUR = 0.25
"""After a move so much worse than the best, the rest of the game says nothing of the position."""


class Turn(NamedTuple):
    """One move of the games that were still going."""

    games: Tensor
    states: State
    policies: Tensor
    values: Tensor
    """Of the search's best move, for X."""
    followed: Tensor
    """From 0 to 1, how far what came next speaks for the position: its move was about the best."""


def play_games(
    agent: SearchAgent, state: State, horizon: float, generator: torch.Generator
) -> tuple[ReplayBuffer, Tensor]:
    """The rows to learn from, and each game's outcome."""
    game, state, turns = agent.game, state.clone(), []
    while len(games := (~game.finished(state)).nonzero()[:, 0]):
        before = state[games]
        found = agent.search(before)
        policies, best = improved_policy(found), found.action_scores.argmax(1, keepdim=True)
        moves = torch.multinomial(policies, 1, generator=generator)
        values, played = (found.values.gather(1, move)[:, 0] for move in (best, moves))
        unproven = ~found.proven.gather(1, best)[:, 0]
        followed = (1 - (values - played) / DETOUR).clamp(0, 1) * unproven
        turns.append(Turn(games, before, policies, values * game.player(before), followed))
        state[games] = game.step(before, moves[:, 0])
    outcomes = game.outcome(state)
    return _rows(game, turns, outcomes, horizon), outcomes


def improved_policy(found: SearchResult) -> Tensor:
    """From the moves' values, as Danihelka et al. (2022) do: a few visits say too little."""
    logits = PRIOR_KEPT * (found.priors + 1e-6).log() + LOGITS_PER_VALUE * found.values
    return logits.where(found.candidates, -torch.inf).softmax(1)


def _rows(rules: Rules, turns: list[Turn], outcomes: Tensor, horizon: float) -> ReplayBuffer:
    """Value targets blend the later searches and the result, as far as best moves were played."""
    later, rows = outcomes.clone(), []
    for turn in reversed(turns):
        later[turn.games] = turn.values.lerp(later[turn.games], horizon * turn.followed)
        rows.append((turn.states, turn.policies, later[turn.games] * rules.player(turn.states)))
    return ReplayBuffer(*map(torch.cat, zip(*rows, strict=True)))

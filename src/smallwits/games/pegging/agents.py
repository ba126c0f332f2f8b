"""Lets a policy for the whole of cribbage play pegging alone.

It is shown a score of 0 to 0. Its own cards have the lowest suits of their ranks, and the other's
have the next. The cut and its two thrown cards are the three highest spades that it has not seen.
"""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import one_hot

from smallwits.core.agent import Agent, BaseAgent, normalize
from smallwits.core.game import State
from smallwits.core.origin import is_built_in
from smallwits.cribbage.policies.peg_rules import card_value
from smallwits.cribbage.policies.policy import OneByOne, Policy, RulePolicy
from smallwits.cribbage.policies.ties import TIE
from smallwits.cribbage.rules.cards import (
    DECK,
    card_of_rank,
    lowest,
    of_rank,
    rank_of,
    rest,
    size,
    suit_of,
)
from smallwits.cribbage.rules.compiled import kernel
from smallwits.cribbage.rules.observations import (
    OBSERVATION,
    Observation,
    Observations,
    observation_at,
    store,
)
from smallwits.cribbage.rules.pile import CARD_BITS, Pile, card_from_end, pack, playable
from smallwits.games.pegging.hands import NUM_RANKS, with_rank
from smallwits.games.pegging.rules import (
    DEALER,
    PILE,
    PLAYED,
    TOTAL,
    TURN,
    Pegging,
    Rows,
    laid_so_far,
)
from smallwits.solvers.extensive.graph import Floats


class Pegger(Agent):
    """Lays the rank of the card that the policy gives."""

    best_name = "its own card"

    def __init__(self, game: Pegging, policy: Policy) -> None:
        self.game, self.player = game, policy.batched() or OneByOne(policy)

    def policy(self, state: State) -> Tensor:
        cards = torch.from_numpy(self.player.cards(observations(state)))
        return one_hot(cards // 4, NUM_RANKS).float()


class RulePegger(Agent):
    """A built-in rule, which draws among its best cards. This gives the exact odds of that draw."""

    drawn_name = "any of its best cards"

    def __init__(self, game: Pegging, policy: RulePolicy) -> None:
        self.game, self.rule = game, policy.strategy.peg

    def policy(self, state: State) -> Tensor:
        _count_best(self.rule, observations(state), counts := np.zeros((len(state), NUM_RANKS)))
        return normalize(torch.from_numpy(counts))


def adopted(agent: BaseAgent, game: Pegging) -> BaseAgent:
    if not isinstance(agent, Policy):
        return agent
    if isinstance(agent, RulePolicy) and is_built_in(agent):
        return RulePegger(game, agent)
    return Pegger(game, agent)


def observations(state: State) -> Observations:
    _fill(state.contiguous().numpy(), found := np.zeros(len(state), OBSERVATION))
    return found


@kernel
def _fill(rows: Rows, found: Observations) -> None:
    for at in range(len(rows)):
        seat, laid, total = rows[at, TURN], rows[at, PLAYED], rows[at, TOTAL]
        kept, count = rows[at, seat], laid_so_far(laid)
        for later in range(count):
            if suit_of(card_from_end(laid, later)) == seat:
                kept = with_rank(kept, rank_of(card_from_end(laid, later)))
        hand, seen, played = kept, kept, 0
        for later in range(count - 1, -1, -1):
            rank = rank_of(card_from_end(laid, later))
            if suit_of(card_from_end(laid, later)) == seat:
                card = lowest(of_rank(hand, rank))
            else:
                card = card_of_rank(rank) + size(of_rank(seen, rank))
            hand, seen, played = hand & ~(1 << card), seen | 1 << card, pack(played, card)
        extra, spade = 0, DECK - 1
        while size(extra) < 3:
            extra, spade = extra | 1 << spade & ~seen, spade - 4
        pile = played & (1 << CARD_BITS * laid_so_far(rows[at, PILE])) - 1
        obs = Observation(
            hand=hand,
            kept=kept,
            thrown=extra & ~(1 << lowest(rest(rest(extra)))),
            cut=lowest(rest(rest(extra))),
            dealer=seat == DEALER,
            score=0,
            opponent_score=0,
            pile=Pile(pile, total),
            played=played,
            opponent_played=seen & ~kept,
            opponent_passed=total > 0 and suit_of(card_from_end(laid, 0)) == seat,
            luck=0,
        )
        store(found, at, obs)


@kernel
def _count_best(rule: int, found: Observations, counts: Floats) -> None:
    """For each rank, how many of its cards tie for the best value."""
    for at in range(len(found)):
        obs, best = observation_at(found, at), -np.inf
        cards = playable(obs.hand, obs.pile.total)
        while cards:
            card, cards = lowest(cards), rest(cards)
            value = card_value(rule, obs, card)
            if value > best + TIE:
                counts[at], best = 0, value
            counts[at, rank_of(card)] += value > best - TIE

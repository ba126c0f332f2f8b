"""What random games show about a game, before it is walked whole or in place of that."""

from itertools import pairwise
from math import isqrt
from typing import NamedTuple

import torch
from torch import Tensor

from smallwits.core.errors import UserError
from smallwits.core.game import Rules, State, class_name, information_states
from smallwits.core.traits import Traits
from smallwits.solvers.extensive.moves import Branches, random_plies
from smallwits.solvers.index import Index
from smallwits.solvers.size import at_least

GAMES, POPULATION, DEEPEST = 100, 1000, 100
"""Estimates of size look at POPULATION states of each ply, for up to DEEPEST plies."""


class Survey(NamedTuple):
    traits: Traits
    """Those that were seen or declared. `hidden` means only that it has an `observe`."""
    surely_hides: bool
    stake: float
    longest: int
    states: State
    decisions: State
    """Those of the states in which a player has a move."""


def survey(rules: Rules) -> Survey:
    plies = [*random_plies(rules, GAMES)]
    _check_repeatable(rules, "initial", bool((plies[0].states == plies[0].states[0]).all()))
    for ply, after in pairwise(plies):
        again = rules.step(ply.states[ply.going], ply.moves)
        _check_repeatable(rules, "step", torch.equal(again, after.states))
    games, states, players, going, _ = map(torch.cat, zip(*plies, strict=True))
    decisions = states[going & (players != 0)]
    if not len(decisions):
        raise UserError(f"no player ever has a move in {class_name(rules)}; check its legal_moves")
    outcomes = rules.outcome(states[~going]) if not going.all() else torch.zeros(1)
    asked = {"legal_moves": states, "observe": decisions, "outcome": states[~going]}
    for rule, given in asked.items():
        method = getattr(rules, rule)
        if len(given):
            _check_repeatable(rules, rule, torch.equal(method(given), method(given)))
    visits = torch.cat([games[:, None], states.long()], 1)
    traits = Traits(
        chance=rules.traits.chance or bool((players == 0).any()),
        hidden=rules.traits.hidden or not torch.equal(rules.observe(decisions), decisions),
        payoffs=bool((outcomes != outcomes.sign()).any()),
        cycles=bool(plies[-1].going.any()) or _distinct(visits) < len(visits),
    )
    surely_hides = _distinct(information_states(rules, decisions)) < _distinct(decisions)
    stake = float(outcomes.abs().max()) or 1.0
    return Survey(traits, surely_hides, stake, len(plies), states, decisions)


def histories_exceed(rules: Rules, limit: float) -> bool:
    """Estimates the size of the game's tree, by expanding an even sample of each ply."""
    generator, state = torch.Generator().manual_seed(0), rules.initial(1, "cpu")
    in_ply = total = 1.0
    for _ in range(DEEPEST):
        rows, moves, _ = Branches.of(rules, state, rules.player(state))
        in_ply *= len(rows) / len(state)
        total += in_ply
        if total > limit or not len(rows):
            break
        kept = torch.randperm(len(rows), generator=generator)[:POPULATION]
        state = rules.step(state[rows[kept]], moves[kept])
    return total > limit


def states_surely_exceed(rules: Rules, limit: int) -> bool:
    """Whether random games meet so seldom that one ply must have more states than this."""
    for games in (isqrt(limit) // 10, isqrt(limit), 4 * isqrt(limit)):
        # Play more games only if these met almost as seldom as they could.
        promising, most = at_least(torch.ones(games, dtype=torch.long)) / 4, 0.0
        for ply in random_plies(rules, games, DEEPEST):
            most = max(most, at_least(_numbers(ply.states).bincount()))
            if most >= min(promising, limit) and (most > limit or games < 4 * isqrt(limit)):
                break
        if most > limit or most < promising:
            break
    return most > limit


def _numbers(rows: Tensor) -> Tensor:
    return Index(rows[:0]).add(rows)


def _distinct(rows: Tensor) -> int:
    return int(_numbers(rows).max()) + 1


def _check_repeatable(rules: Rules, rule: str, is_repeatable: bool) -> None:
    """Refuses rules that draw their own random numbers, as a walk would see only one draw."""
    if not is_repeatable:
        raise UserError(
            f"{class_name(rules)}.{rule} gives different answers for the same arguments, as if it"
            " drew random numbers; let `player` give 0 there, and list the outcomes in `chance`"
        )

"""Cribbage's versions of the `evaluate`, `analyze` and `play` commands."""

from collections.abc import Iterator
from typing import Annotated

from pydantic import Field

from smallwits.core.errors import UserError
from smallwits.cribbage.learning.greedy_match import match_report
from smallwits.cribbage.matches import match
from smallwits.cribbage.play import situations
from smallwits.cribbage.play.advice import rank_choices
from smallwits.cribbage.play.terminal import TerminalCribbage
from smallwits.cribbage.policies.policy import Advice, OneByOne, Policy
from smallwits.cribbage.policies.throws import rank_throws
from smallwits.cribbage.rules.cards import card_name, format_cards, names, parse_cards
from smallwits.cribbage.rules.engine import GOAL
from smallwits.cribbage.rules.observations import Observation
from smallwits.cribbage.rules.pile import lay, peg_points
from smallwits.cribbage.rules.ranks import ASSUMED, bare_ranks
from smallwits.cribbage.rules.scoring import hand_items
from smallwits.cribbage.rules.show import Show
from smallwits.evaluation import Report

RANKED_BY = "the order is the expert's."
VALUE_HEADING = "    wins  match points"
Score = Annotated[int, Field(ge=0, lt=GOAL)]


def evaluate(agent: Policy, opponent: Policy, name: str, games: int, seed: int) -> Report:
    return match_report(match(agent, opponent, games, seed), name)


def play(agent: Policy, seed: int, *, dealer: bool = False) -> None:
    TerminalCribbage(agent, dealer, seed).play()


def analyze(
    agent: Policy,
    *,
    hand: str = "",
    dealer: bool = False,
    cut: str | None = None,
    crib: bool = False,
    played: str | None = None,
    thrown: str | None = None,
    score: Score = 0,
    opponent_score: Score = 0,
) -> str:
    notes = [ASSUMED] if any(map(bare_ranks, (hand, cut, played, thrown))) else []
    hand, cut, played, thrown = situations.suited(hand, cut, played, thrown)
    count = len(parse_cards(hand))
    if played is not None and cut is None:
        raise UserError("played= needs the cut; add it, as in cut=2c")
    if count != (6 if cut is None else 4):
        raise UserError(
            f"the hand has {count} cards; give six to rank the throws, as in hand=5h5d6sJcQcKd,"
            " or four and a cut= to score them, with played= to rank the next card"
        )
    if crib and (cut is None or played is not None):
        raise UserError("crib=true scores four cards and a cut; for your own crib use dealer=true")
    if thrown is not None and played is None:
        raise UserError("thrown= is for ranking the next card; add played=, or leave it out")
    if cut is not None and played is None:
        return "\n".join([*notes, *_items(hand_items(hand, cut, crib), score, opponent_score)])
    obs = (
        situations.throwing(hand, dealer)
        if cut is None
        else situations.pegging(hand, dealer, cut, played or "", thrown)
    )._replace(score=score, opponent_score=opponent_score)
    title = f"As {'dealer' if dealer else 'pone'}, at {score} to {opponent_score}"
    lines = _throws(obs, agent, title) if cut is None else _cards(obs, agent, title)
    return "\n".join([*notes, *lines])


def _items(items: Show, score: int, opponent_score: int) -> Iterator[str]:
    for name, points in (items._asdict() | {"total": sum(items)}).items():
        yield f"{name:<10}{points:>2}"
    if score or opponent_score:
        after = min(score + sum(items), GOAL)
        won = ", and wins the game" if after == GOAL else ""
        yield f"\nThat takes you from {score} to {after} against {opponent_score}{won}."


def _throws(obs: Observation, agent: Policy, title: str) -> Iterator[str]:
    points = {t.throw: t for t in rank_throws(names(obs.hand), obs.dealer, agent)}
    yield f"{title}. Points are yours less the opponent's; {RANKED_BY}\n"
    yield f"keep         throw   total    hand  lowest  highest    crib  pegging{VALUE_HEADING}"
    for advice in rank_choices(obs, agent):
        t = points[advice.cards]
        yield (
            f"{t.keep}  {t.throw}  {t.total:6.2f}  {t.hand:6.2f}  {t.lowest:6}  {t.highest:7}"
            f"  {t.crib:+6.2f}  {t.pegging:+7.2f}{_value_columns(advice)}"
        )
    yield f"\nThe agent itself throws {format_cards(obs.hand & ~OneByOne(agent).ask(obs))}."


def _cards(obs: Observation, agent: Policy, title: str) -> Iterator[str]:
    yield f"{title}, and a count of {obs.pile.total}; {RANKED_BY}\n"
    yield f"card  count  points{VALUE_HEADING}"
    for advice in rank_choices(obs, agent):
        pile = lay(obs.pile, advice.choice)
        yield f"{advice.cards:<4}  {pile.total:5}  {peg_points(pile):6}{_value_columns(advice)}"
    yield f"\nThe agent itself plays {card_name(OneByOne(agent).ask(obs))}."


def _value_columns(advice: Advice) -> str:
    return f"  {advice.win_probability:6.1%}  {advice.match_points:+12.3f}"

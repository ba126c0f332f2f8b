"""Turns an `Audit` into the text that `train` and `evaluate` print."""

from collections.abc import Iterator
from decimal import Decimal
from textwrap import fill

from smallwits.core.agent import Agent
from smallwits.core.game import FORFEIT, seat_name
from smallwits.evaluation.audit_result import Audit, Odds
from smallwits.evaluation.boards import WIDTH

LONGEST_COUNT = 10**24
"""A count this large or larger is printed in scientific notation."""
OWN_PLAY = (
    "It was asked only where its own play leads, so mistakes elsewhere are not counted. The other"
    " figures are exact all the same. To ask everywhere, give whole=true."
)
BY_HISTORY = (
    "It keeps state, goes by the order of the moves, or draws random numbers in positions that"
    " it never reaches. So the figures come from playing all"
    " {:,} of its games, each from a fresh start."
)
SOME_GAMES = (
    "It has too many games to play them all, and played {:,}. State that it keeps, and that shows"
    " only in the others, would be missed."
)


def describe(result: Audit, agent: Agent) -> str:
    summary = "\n".join(_summary(result, agent))
    diagnosis = str(result.diagnosis) if result.mistakes else ""
    parts = [summary, diagnosis, fill(method(result), WIDTH), *_verdict(result, agent)]
    return "\n\n".join(filter(None, parts))


def _summary(result: Audit, agent: Agent) -> Iterator[str]:
    if result.is_exact:
        share = "all" if result.whole else f"{result.asked:,} of"
        yield f"Audit of {agent.best_name} in {share} {result.positions:,} unfinished positions"
    else:
        yield f"No exact figure. Sampled: {result.asked:,} positions in {result.real_games:,} games"
    yield f"  mistakes      {result.mistakes:,}"
    gloss = " (a win on the spot not taken, even if it wins later)" if result.missed_wins else ""
    yield f"  missed wins   {result.missed_wins:,}{gloss}"
    if not result.is_exact:
        return
    lines = ", ".join(f"{_count(s.losing_lines)} as {n}" for n, s in result.seats.items())
    yield f"  losing lines  {lines}"
    yield f"Exact chances when it plays {agent.play_name}"
    for name, seat in result.seats.items():
        win, draw, loss = map(percent, seat.versus_random)
        yield (
            f"  as {name}: against a random player it wins {win}, draws {draw} and loses {loss};"
            f" against its toughest opponent it loses {percent(seat.exploitability)}"
        )
    regrets = ", ".join(f"{s.regret:.4g} as {n}" for n, s in result.seats.items())
    yield f"  NashConv {result.nash_conv:.4g} (regret {regrets})"


def _count(lines: float) -> str:
    return f"{lines:,}" if lines < LONGEST_COUNT else f"about {Decimal(lines):.2e}"


def percent(probability: float) -> str:
    return "under 0.01%" if 0 < probability < 1e-4 else f"{probability:.2%}"


def method(result: Audit) -> str:
    """A note on how the figures were found, unless that was the usual whole audit."""
    if result.doubt:
        return result.doubt
    if not result.goes_by_position:
        return BY_HISTORY.format(result.real_games)
    notes = [] if result.whole else [OWN_PLAY]
    if result.optimal and result.has_unplayed_games:
        notes.append(SOME_GAMES.format(result.real_games))
    return " ".join(notes)


def _verdict(result: Audit, agent: Agent) -> Iterator[str]:
    when = f"when it plays {agent.play_name}"
    winner, loser = seat_name(result.game_value), seat_name(-result.game_value)
    if result.optimal and result.game_value:
        yield f"It is optimal {when}: {loser} loses this game by force; as {winner} it always wins."
    elif result.optimal:
        yield f"It cannot be beaten, in either seat, {when}."
    elif short := result.shortfall:
        seats = " and as ".join(name for name, seat in result.seats.items() if seat.shortfall)
        verdict = (
            f"It is not optimal {when}: as {winner} it could always win, and does not."
            if result.game_value
            else f"It can be beaten as {seats} {when}."
        )
        if FORFEIT in short.line:
            verdict = "It can be led into a fault, which loses the game."
        is_certain = short.odds is Odds.CERTAIN
        which = "The shortest game that always shows this" if is_certain else "One such game"
        yield f"{verdict} {which}, where it is {seat_name(short.sign)}:"
        yield str(result.losing_game)
        if not is_certain:
            yield "It may choose other moves, so it will not always repeat this game."
    else:
        yield "No verdict: it fell short in none of those games, but it may in another."
    if result.optimal_when_held:
        real = "it does" if result.shortfall else "that is not established"
        yield (
            f"Held to {agent.best_name} (best_move=true) it never falls short;"
            f" as it really plays, {real}."
        )

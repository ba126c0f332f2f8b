"""An audit in words."""

from decimal import Decimal

from smallwits.core.agent import Agent
from smallwits.core.game import seat_name
from smallwits.evaluation.audit import Audit
from smallwits.evaluation.boards import show_game

LONGEST_COUNT = 10**24


def describe(result: Audit, agent: Agent) -> str:
    return f"{_summary(result, agent)}\n\n{_verdict(result, agent)}"


def _summary(result: Audit, agent: Agent) -> str:
    lines = [
        f"Audit of {agent.best_name} in all {result.positions:,} unfinished positions",
        f"  mistakes      {result.mistakes:,}",
        f"  missed wins   {result.missed_wins:,}",
        "  losing lines  "
        + ", ".join(f"{_count(s.losing_lines)} as {n}" for n, s in result.seats.items()),
        f"Exact chances when it plays {agent.play_name}",
    ]
    for name, seat in result.seats.items():
        win, draw, loss = map(_percent, seat.versus_random)
        lines.append(
            f"  as {name}: against a random player it wins {win}, draws {draw} and loses {loss};"
            f" against its toughest opponent it loses {_percent(seat.exploitability)}"
        )
    regrets = ", ".join(f"{s.regret:.4g} as {n}" for n, s in result.seats.items())
    return "\n".join([*lines, f"  NashConv {result.nash_conv:.4g} (regret {regrets})"])


def _count(lines: int) -> str:
    return f"{lines:,}" if lines < LONGEST_COUNT else f"about {Decimal(lines):.2e}"


def _percent(probability: float) -> str:
    return "under 0.01%" if 0 < probability < 1e-4 else f"{probability:.2%}"


def _verdict(result: Audit, agent: Agent) -> str:
    when = f"when it plays {agent.best_name}"
    short = {name: seat.shortfall for name, seat in result.seats.items() if seat.shortfall}
    if result.game_value:
        winner, loser = seat_name(result.game_value), seat_name(-result.game_value)
        if not short:
            verdict = f"{loser} loses this game by force; as {winner} it always wins"
            return f"It is optimal {when}: {verdict}."
        verdict = f"It is not optimal {when}: as {winner} it could always win, and does not."
    elif short:
        verdict = f"It can be beaten as {' and as '.join(short)} {when}."
    else:
        return f"It cannot be beaten, in either seat, {when}."
    name = min(short, key=lambda name: (short[name].needs_a_tie, len(short[name].line)))
    shown = show_game(agent.game, short[name].line)
    notes = [f"{verdict} The shortest such game, where it is {name}:", shown]
    if result.acts_at_random:
        notes.append("It draws its moves at random, so in play that game has only a chance.")
    elif short[name].needs_a_tie:
        notes.append(
            "That needs a tie between its best moves to fall badly. In play it takes the lowest"
            " of them, and then never falls short."
        )
    return "\n\n".join(notes)

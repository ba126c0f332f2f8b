"""An audit in words."""

from decimal import Decimal
from textwrap import fill

from smallwits.core.agent import Agent
from smallwits.core.game import seat_name
from smallwits.evaluation.audit import Audit
from smallwits.evaluation.boards import WIDTH

LONGEST_COUNT = 10**24
OWN_PLAY = (
    "It was asked only where its own play leads, so mistakes elsewhere are not counted. The other"
    " figures are exact all the same. To ask everywhere, give whole=true."
)
VARIES = (
    "It gave different answers to the same position. The figures are for one draw of its answers,"
    " a fixed player, so another run will differ, and it may lose where that player does not. For"
    " exact figures, make it repeatable, or have it give each move's probability."
)


def describe(result: Audit, agent: Agent) -> str:
    caveats = [*([] if result.whole else [OWN_PLAY]), *([VARIES] if result.varies else [])]
    notes = [fill(caveat, WIDTH) for caveat in caveats]
    return "\n\n".join([_summary(result, agent), *notes, _verdict(result, agent)])


def _summary(result: Audit, agent: Agent) -> str:
    share = "all" if result.whole else f"{result.asked:,} of"
    lines = [
        f"Audit of {agent.best_name} in {share} {result.positions:,} unfinished positions",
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
    when, short = f"when it plays {agent.best_name}", result.shortfall
    winner, loser = seat_name(result.game_value), seat_name(-result.game_value)
    if not short:
        if result.varies:
            return "That draw never falls short, which proves nothing of the agent's other draws."
        if not result.game_value:
            return f"It cannot be beaten, in either seat, {when}."
        return (
            f"It is optimal {when}: {loser} loses this game by force; as {winner} it always wins."
        )
    if result.game_value:
        verdict = f"It is not optimal {when}: as {winner} it could always win, and does not."
    else:
        seats = (name for name, seat in result.seats.items() if seat.shortfall)
        verdict = f"It can be beaten as {' and as '.join(seats)} {when}."
    heading = f"{verdict} The shortest such game, where it is {seat_name(short.sign)}:"
    notes = [heading, str(result.losing_game)]
    if result.acts_at_random or result.varies:
        notes.append("It draws its moves at random, so in play that game has only a chance.")
    elif short.needs_a_tie:
        notes.append(
            "That needs a tie between its best moves to fall badly. In play it takes the lowest"
            " of them, and then never falls short."
        )
    return "\n\n".join(notes)

"""The evaluator of an extensive game: the exact audit, or where there is none, a match."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import isnan
from textwrap import fill

from smallwits.agents.baselines import RandomAgent
from smallwits.core.agent import Agent
from smallwits.core.evaluator import Evaluator
from smallwits.core.game import Game
from smallwits.core.metrics import Metrics, Report
from smallwits.evaluation.boards import WIDTH
from smallwits.evaluation.extensive.audit import ExtensiveAudit, audit
from smallwits.evaluation.extensive.exploits import Decision, in_words
from smallwits.evaluation.extensive.match import PayoffMatch, play_match
from smallwits.evaluation.verdict import percent
from smallwits.solvers.extensive.large import has_large_form
from smallwits.solvers.extensive.solution import solution_of
from smallwits.solvers.limits import NoTableError

PROBE_GAMES = 1000


@dataclass(frozen=True, kw_only=True)
class ExtensiveFindings(Report):
    audit: ExtensiveAudit


class ExtensiveAuditor(Evaluator[Agent]):
    headline = "audit/nash_conv", "probe/net"

    def __init__(self, game: Game) -> None:
        self.game, self.obstacle = game, ""
        """Why the game has no exact audit, if it has none."""
        try:
            if not has_large_form(game):
                solution_of(game)
        except NoTableError as error:
            self.obstacle = fill(f"No exact audit: {error}.", WIDTH)

    def measure(self, agent: Agent) -> Metrics:
        if not self.obstacle:
            return audit(agent).metrics()
        match = self._probe(agent)
        return {"probe/net": match.net, "probe/stderr": match.stderr}

    def report(self, agent: Agent) -> Report:
        if not self.obstacle:
            return self.report_on_request(agent)
        match = self._probe(agent)
        heading = f"Match of {agent.play_name} against random"
        return Report(match.metrics(), f"{self.obstacle}\n{heading}\n{match}")

    def report_on_request(self, agent: Agent) -> Report:
        if self.obstacle:
            return Report({}, self.obstacle)
        result = audit(agent)
        return ExtensiveFindings(
            result.metrics(), "\n".join(_describe(result, agent)), audit=result
        )

    def _probe(self, agent: Agent) -> PayoffMatch:
        return play_match(agent, RandomAgent(self.game), PROBE_GAMES, seed=0)


def _describe(result: ExtensiveAudit, agent: Agent) -> Iterator[str]:
    if result.caveat:
        yield fill(result.caveat, WIDTH)
    if result.doubt:
        yield fill(f"No exact figure. {result.doubt}", WIDTH)
        return
    yield f"Audit of {agent.play_name} in all {result.positions:,} information states"
    total = result.nash_conv
    yield f"  NashConv {total:.4g}; exploitability (NashConv / 2) {total / 2:.4g}"
    for name, seat in result.seats.items():
        gets = f"  as {name}: against a best response it gets {seat.worst:+z.4f} a game"
        worth = f", where the game is worth {seat.value:+z.4f}: regret {seat.regret:.4g}"
        yield gets + worth if result.solution else gets
        if not isnan(seat.exploitability):
            yield f"        against its toughest opponent it loses {percent(seat.exploitability)}"
    if not result.solution:
        least, most = result.value_bounds
        yield f"  So the game is worth from {least:+z.4f} to {most:+z.4f} to X."
    elif error := result.solution.equilibrium.nash_conv:
        yield f"  The game's value, and so each regret, is known to within {error:.2g}."
    if result.optimal:
        yield "\nIt is optimal: but for rounding, it gets the game's value against anyone."
    for name, (costliest, responses) in result.exploits.items():
        which = (
            "these decisions cost it most, per game:"
            if costliest
            else "no one decision is to blame."
        )
        yield f"\nAs {name}, {which}"
        yield from (_item(f"{it.cost:.3g}", it, "better: more {}") for it in costliest)
        if responses:
            yield "The best response departs from equilibrium play here, in this share of games:"
            yield from (_item(f"{it.frequency:.1%}", it, "equilibrium: {}") for it in responses)


def _item(figure: str, decision: Decision, instead: str) -> str:
    text = f"{decision.situation}: {in_words(decision.plays)}; {instead.format(decision.instead)}"
    margin = f"  {figure:<10}"
    return fill(text, WIDTH + 20, initial_indent=margin, subsequent_indent=" " * len(margin))

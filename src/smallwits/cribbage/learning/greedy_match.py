"""The evaluator for cribbage.

There is no solver, so an agent is measured by a match against the built-in greedy agent.
"""

from math import hypot
from typing import Annotated

from pydantic import Field

from smallwits.core.evaluator import Evaluator
from smallwits.core.metrics import Metrics, Report
from smallwits.cribbage.builtin import BUILT_IN
from smallwits.cribbage.learning.pegging import PeggingAgent
from smallwits.cribbage.learning.streams import PROBE, VERDICT
from smallwits.cribbage.matches import Match, match
from smallwits.cribbage.policies.policy import Cribbage, Policy
from smallwits.runtime.seeds import derive_seed

GameCount = Annotated[int, Field(ge=4, le=10**9)]


class GreedyMatch(Evaluator[Policy]):
    headline = ("probe/net",)

    def __init__(
        self, game: Cribbage, games: GameCount, probe_games: GameCount, seed: int = 0
    ) -> None:
        self.greedy = BUILT_IN["greedy"](game)
        self.games, self.probe_games, self.seed = games, probe_games, seed

    def measure(self, agent: Policy) -> Metrics:
        # Use the same deals each time, so that the curve changes only when the agent does.
        probe = match(agent, self.greedy, self.probe_games, derive_seed(self.seed, PROBE))
        return {"probe/net": probe.net, "probe/stderr": probe.stderr}

    def report(self, agent: Policy) -> Report:
        seed = derive_seed(self.seed, VERDICT)
        result = match(agent, self.greedy, self.games, seed)
        report = match_report(result, "greedy")
        if isinstance(agent, PeggingAgent):
            report += _gain(result, match(agent.without_network(), self.greedy, self.games, seed))
        return report


def match_report(result: Match, opponent: str) -> Report:
    title = f"Match against {opponent}: {result.games:,} games, half from each seat"
    return Report(result.metrics(), f"{title}\n{result}")


def _gain(result: Match, rules_alone: Match) -> Report:
    # The two matches use the same deals, so treating them as independent makes the interval wider
    # than it needs to be, never narrower.
    gain, margin = result.net - rules_alone.net, 1.96 * hypot(result.stderr, rules_alone.stderr)
    return Report(
        {
            "network/net_without": rules_alone.net,
            "network/gain": gain,
            "network/gain_low": gain - margin,
            "network/gain_high": gain + margin,
        },
        f"The same rules without the network reach {rules_alone.net:+.4f}, so it adds {gain:+.4f}"
        f" (95% interval {gain - margin:+.4f} to {gain + margin:+.4f}).",
    )

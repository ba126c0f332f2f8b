"""Measures an agent by a match against a random player, in a game with no solved positions."""

from smallwits.agents.baselines import RandomAgent
from smallwits.core.agent import Agent
from smallwits.core.evaluator import Evaluator
from smallwits.core.game import Game, title
from smallwits.core.metrics import Metrics, Report
from smallwits.evaluation.match import BoardMatch, play_match

GAMES = 200


class RandomMatch(Evaluator[Agent]):
    """Scores an agent against random moves. During training, its search is shortened for speed."""

    headline = ("probe/net",)

    def __init__(self, game: Game, probe_simulations: int) -> None:
        self.game, self.probe_simulations = game, probe_simulations

    def measure(self, agent: Agent) -> Metrics:
        if searcher := agent.as_searcher():
            agent = searcher.with_simulations(self.probe_simulations)
        match = self._play(agent)
        return {"probe/net": match.net, "probe/stderr": match.stderr}

    def report(self, agent: Agent) -> Report:
        match = self._play(agent)
        lines = [
            f"{title(self.game)} is too large to audit, so the measure is a match.",
            f"Match of {agent.play_name} against random",
            str(match),
            "To look for a game in which it falls short, use prove.",
        ]
        return Report(match.metrics(), "\n".join(lines))

    def _play(self, agent: Agent) -> BoardMatch:
        return play_match(agent, RandomAgent(self.game), GAMES, seed=0, opening_moves=0)

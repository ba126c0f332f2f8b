"""The default evaluator. A config cannot know what kind of game a user's is, so this finds out."""

from typing import Any

from PIL.Image import Image

from smallwits.core.agent import Agent
from smallwits.core.bounds import Simulations
from smallwits.core.evaluator import Evaluator
from smallwits.core.game import Game, require_traits
from smallwits.core.metrics import Metrics, Report
from smallwits.core.traits import BOARD
from smallwits.evaluation.board_auditor import PROBE_SIMULATIONS, BoardAuditor
from smallwits.evaluation.extensive.auditor import ExtensiveAuditor


class Auditor(Evaluator[Agent]):
    def __init__(
        self,
        game: Game,
        path: str | None = None,
        probe_simulations: Simulations = PROBE_SIMULATIONS,
    ) -> None:
        if path:
            require_traits(game, BOARD, "a file of solved positions", "leave it out")
        self.method: Evaluator[Agent] = (
            BoardAuditor(game, path, probe_simulations)
            if game.traits.is_board
            else ExtensiveAuditor(game)
        )
        self.headline = self.method.headline

    def report(self, agent: Agent) -> Report:
        return self.method.report(agent)

    def measure(self, agent: Agent) -> Metrics:
        return self.method.measure(agent)

    def pictures(self, agent: Agent) -> dict[str, Image]:
        return self.method.pictures(agent)

    def state_dict(self) -> dict[str, Any]:
        return self.method.state_dict()

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.method.load_state_dict(state)


class PositionAuditor(Auditor):
    """The class of `evaluator=positions`: an `Auditor` whose config file has more keys."""

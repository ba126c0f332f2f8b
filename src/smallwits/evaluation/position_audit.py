"""The audit of a game too large to walk: mistakes in a set of solved positions."""

from collections.abc import Iterator
from pathlib import Path

from torch import Tensor

from smallwits import shipped
from smallwits.agents import Agent, SearchAgent
from smallwits.bounds import Simulations
from smallwits.errors import UserError
from smallwits.evaluation.evaluator import Evaluator, Metrics, Report
from smallwits.evaluation.intervals import wilson
from smallwits.evaluation.position_file import Solved, read_positions
from smallwits.games import ConnectFour, Game

SHIPPED: dict[type, Path] = {ConnectFour: shipped.CONNECT4_POSITIONS}
STAGES = ("opening", "middle", "end")
"""By thirds of the longest game, taking each occupied cell for a move made."""


class PositionAuditor(Evaluator[Agent]):
    """A searching agent is also audited without search, and for the curves with a short one."""

    def __init__(
        self, game: Game, path: str | None = None, probe_simulations: Simulations = 64
    ) -> None:
        file = Path(path).expanduser() if path else SHIPPED.get(type(game))
        if file is None:
            raise UserError(
                f"no solved positions ship for {type(game).__name__};"
                " give a file in evaluator.path, or to evaluate in positions="
            )
        self.game, self.solved = game, read_positions(file, game)
        self.title = f"the positions of {path}" if path else "the shipped positions"
        self.probe_simulations = probe_simulations
        self.headline = ("positions/alone", f"positions/search_{probe_simulations}")

    def measure(self, agent: Agent) -> Metrics:
        if isinstance(agent, SearchAgent):
            agent = agent.with_simulations(self.probe_simulations)
        return self.report(agent).metrics

    def report(self, agent: Agent) -> Report:
        metrics, lines = {}, [f"Mistakes in {self.title}, with 95% intervals"]
        for tag, player in _versions(agent).items():
            lines.append(f"  When it plays {player.best_name}")
            for stage, mistaken in self._by_stage(mistakes(player, self.solved)):
                wrong, positions = int(mistaken.sum()), len(mistaken)
                metrics[f"positions/{tag}" + f"_{stage}" * (stage != "all")] = wrong / positions
                counts = f"{wrong:,} of {positions:,}"
                lines.append(f"    {stage:<8}{counts:>16}   {wilson(wrong, positions)}")
        return Report(metrics, "\n".join(lines))

    def _by_stage(self, mistaken: Tensor) -> Iterator[tuple[str, Tensor]]:
        made = self.game.cells(self.solved.states).count_nonzero(1)
        thirds = ((made - 1) * len(STAGES) // self.game.max_length).clamp(0, len(STAGES) - 1)
        yield "all", mistaken
        for third in thirds.unique().tolist():
            yield STAGES[third], mistaken[thirds == third]


def mistakes(agent: Agent, solved: Solved) -> Tensor:
    """[positions]: whether one of its best moves lowers the win/draw/loss value."""
    worse = solved.values < solved.values.amax(1, keepdim=True)
    return (agent.best_moves(solved.states) & worse).any(1)


def _versions(agent: Agent) -> dict[str, Agent]:
    if isinstance(agent, SearchAgent) and agent.simulations:
        return {"alone": agent.with_simulations(0), f"search_{agent.simulations}": agent}
    return {"alone": agent}

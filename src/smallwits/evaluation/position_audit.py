"""Mistakes in a set of solved positions, where a whole audit is out of reach."""

from collections.abc import Iterator
from pathlib import Path

from torch import Tensor

from smallwits.bounds import Simulations
from smallwits.core.agent import Agent
from smallwits.core.errors import UserError
from smallwits.core.evaluator import Evaluator
from smallwits.core.game import Game, title
from smallwits.core.metrics import Metrics, Report
from smallwits.data.labelled_file import Labelled, read_labelled
from smallwits.evaluation.intervals import wilson
from smallwits.registry import built_in_name, spec_of
from smallwits.solvers.tables import table_if_any

SAMPLE = 5_000
STAGES = ("opening", "middle", "end")
"""By thirds of the longest game, taking each occupied cell for a move made."""


class PositionAuditor(Evaluator[Agent]):
    """A searching agent is also audited without search, and for the curves with a short one."""

    def __init__(
        self, game: Game, path: str | None = None, probe_simulations: Simulations = 64
    ) -> None:
        file = Path(path).expanduser() if path else shipped_positions(game)
        if file:
            self.solved = read_labelled(file, game, every_best_move=True)
            self.title = f"the positions of {path}" if path else "the shipped positions"
        elif table := table_if_any(game):
            states = table.sample(SAMPLE)
            self.solved = Labelled(states, table.optimal(states))
            self.title = "a fixed sample of the positions"
        else:
            raise UserError(
                f"no solved positions ship for {title(game)}, and it is too large to solve;"
                " give a file in evaluator.path, or to evaluate in positions="
            )
        self.game = game
        self.probe_simulations = probe_simulations
        self.headline = ("positions/alone", f"positions/search_{probe_simulations}")

    def measure(self, agent: Agent) -> Metrics:
        if searcher := agent.as_searcher():
            agent = searcher.with_simulations(self.probe_simulations)
        return self.report(agent).metrics

    def report(self, agent: Agent) -> Report:
        metrics, lines = {}, [f"Mistakes in {self.title}, with 95% intervals"]
        for tag, player in _versions(agent).items():
            lines.append(f"  When it plays {player.best_name}")
            for stage, mistaken in self._by_stage(mistakes(player, self.solved)):
                wrong, positions = int(mistaken.sum()), len(mistaken)
                suffix = "" if stage == "all" else f"_{stage}"
                metrics[f"positions/{tag}{suffix}"] = wrong / positions
                counts = f"{wrong:,} of {positions:,}"
                lines.append(f"    {stage:<8}{counts:>16}   {wilson(wrong, positions)}")
        return Report(metrics, "\n".join(lines))

    def _by_stage(self, mistaken: Tensor) -> Iterator[tuple[str, Tensor]]:
        made = self.game.cells(self.solved.states).count_nonzero(1)
        thirds = ((made - 1) * len(STAGES) // self.game.max_length).clamp(0, len(STAGES) - 1)
        yield "all", mistaken
        for third in thirds.unique().tolist():
            yield STAGES[third], mistaken[thirds == third]


def shipped_positions(game: Game) -> Path | None:
    return spec_of(game).solved_positions(game) if built_in_name(game) else None


def mistakes(agent: Agent, solved: Labelled) -> Tensor:
    """[positions]: whether one of its best moves lowers the win/draw/loss value."""
    return (agent.best_moves(solved.states) & ~solved.labels).any(1)


def _versions(agent: Agent) -> dict[str, Agent]:
    if (searcher := agent.as_searcher()) and searcher.simulations:
        return {"alone": searcher.with_simulations(0), f"search_{searcher.simulations}": agent}
    return {"alone": agent}

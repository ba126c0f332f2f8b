"""Counts an agent's mistakes in a set of solved positions, if auditing all would cost too much."""

from collections.abc import Iterator

import torch
from torch import Tensor

from smallwits.core.agent import Agent
from smallwits.core.evaluator import Evaluator
from smallwits.core.game import Game
from smallwits.core.metrics import Metrics, Report
from smallwits.data.labelled_file import Labelled
from smallwits.evaluation.intervals import wilson
from smallwits.outside.examined import ExaminedAgent
from smallwits.runtime.progress import TIME_BUDGET_SECONDS

FEWEST_POSITIONS = 50
"""A slow agent is asked about fewer positions, but never fewer than this."""
STAGES = ("opening", "middle", "end")
"""The thirds of the longest game. A position's stage is set by its count of occupied cells."""


class PositionSet(Evaluator[Agent]):
    """Measures an agent's rate of mistakes in a set of solved positions.

    An agent that searches is measured both with and without search. During training, its search is
    cut to `probe_simulations` to save time.
    """

    def __init__(self, game: Game, solved: Labelled, title: str, probe_simulations: int) -> None:
        self.game, self.solved, self.title = game, solved, title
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
        if isinstance(agent, ExaminedAgent) and not agent.goes_by_position:
            lines.append(
                "Its answers vary, so a new copy of it was asked once about each position."
            )
        return Report(metrics, "\n".join(lines))

    def thinned_for(self, agent: Agent) -> "PositionSet":
        """This set, or a random subset if the agent is too slow to answer it all in time."""
        total, seconds = len(self.solved.states), agent.seconds_per_move()
        if total <= FEWEST_POSITIONS or total * seconds <= TIME_BUDGET_SECONDS:
            return self
        count = max(FEWEST_POSITIONS, int(TIME_BUDGET_SECONDS / seconds))
        rows = torch.randperm(total, generator=torch.Generator().manual_seed(0))[:count]
        title = f"{count:,} of {self.title}, as it is slow (whole=true takes all {total:,})"
        solved = Labelled(*(part[rows] for part in self.solved))
        return PositionSet(self.game, solved, title, self.probe_simulations)

    def _by_stage(self, mistaken: Tensor) -> Iterator[tuple[str, Tensor]]:
        made = self.game.cells(self.solved.states).count_nonzero(1)
        thirds = ((made - 1) * len(STAGES) // self.game.max_length).clamp(0, len(STAGES) - 1)
        yield "all", mistaken
        for third in thirds.unique().tolist():
            yield STAGES[third], mistaken[thirds == third]


def mistakes(agent: Agent, solved: Labelled) -> Tensor:
    """[positions]: whether one of the agent's best moves lowers the win/draw/loss value."""
    return (agent.best_moves(solved.states) & ~solved.labels).any(1)


def _versions(agent: Agent) -> dict[str, Agent]:
    """The agents to measure, by metric name: "alone" has no search, "search_64" has a search."""
    if (searcher := agent.as_searcher()) and searcher.simulations:
        return {"alone": searcher.with_simulations(0), f"search_{searcher.simulations}": agent}
    return {"alone": agent}

"""Counts an agent's mistakes in a set of solved positions, if auditing all would cost too much."""

from collections.abc import Iterator

import torch
from torch import Tensor

from smallwits.core.agent import Agent
from smallwits.core.evaluator import Evaluator
from smallwits.core.game import Game
from smallwits.core.metrics import Metrics
from smallwits.data.labelled_file import Labelled
from smallwits.evaluation.diagnosis import Diagnosis
from smallwits.evaluation.findings import Findings
from smallwits.evaluation.intervals import wilson
from smallwits.evaluation.mistakes import Mistakes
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

    def report(self, agent: Agent) -> Findings:
        metrics, lines = {}, [f"Mistakes in {self.title}, with 95% intervals"]
        for tag, player in _versions(agent).items():
            lines.append(f"  When it plays {player.best_name}")
            best = player.best_moves(self.solved.states)
            is_mistaken = (best & ~self.solved.labels).any(1) | ~best.any(1)
            for stage, mistaken in self._by_stage(is_mistaken):
                wrong, positions = int(mistaken.sum()), len(mistaken)
                suffix = "" if stage == "all" else f"_{stage}"
                metrics[f"positions/{tag}{suffix}"] = wrong / positions
                counts = f"{wrong:,} of {positions:,}"
                lines.append(f"    {stage:<8}{counts:>16}   {wilson(wrong, positions)}")
        if isinstance(agent, ExaminedAgent) and not agent.goes_by_position:
            lines.append(
                "Its answers vary, so a new copy of it was asked once about each position."
            )
        # The last of the versions is the agent as it plays.
        return Findings(
            metrics,
            "\n".join(lines),
            diagnosis=self._diagnosis(best),
            mistakes=int(is_mistaken.sum()),
            positions=len(best),
        )

    def thinned_for(self, agent: Agent) -> "PositionSet":
        """This set, or a random subset if the agent is too slow to answer it all in time."""
        total, seconds = len(self.solved.states), agent.seconds_per_move()
        if total <= FEWEST_POSITIONS or total * seconds <= TIME_BUDGET_SECONDS:
            return self
        count = max(FEWEST_POSITIONS, int(TIME_BUDGET_SECONDS / seconds))
        rows = torch.randperm(total, generator=torch.Generator().manual_seed(0))[:count]
        title = f"{count:,} of {self.title}, as it is slow (whole=true takes all {total:,})"
        solved = Labelled._make(None if part is None else part[rows] for part in self.solved)
        return PositionSet(self.game, solved, title, self.probe_simulations)

    def _diagnosis(self, best: Tensor) -> Diagnosis | None:
        states, _, values = self.solved
        if values is None:
            return None
        unknown = torch.zeros(len(states), dtype=torch.bool)
        found = Mistakes.among(states, self._moves_made() + 1, unknown, values, best)
        return Diagnosis(self.game, [found], "those positions", knows_reach=False)

    def _moves_made(self) -> Tensor:
        return self.game.cells(self.solved.states).count_nonzero(1)

    def _by_stage(self, mistaken: Tensor) -> Iterator[tuple[str, Tensor]]:
        made = self._moves_made()
        thirds = ((made - 1) * len(STAGES) // self.game.max_length).clamp(0, len(STAGES) - 1)
        yield "all", mistaken
        for third in thirds.unique().tolist():
            yield STAGES[third], mistaken[thirds == third]


def _versions(agent: Agent) -> dict[str, Agent]:
    """The agents to measure, by metric name: "alone" has no search, "search_64" has a search."""
    if (searcher := agent.as_searcher()) and searcher.simulations:
        return {"alone": searcher.with_simulations(0), f"search_{searcher.simulations}": agent}
    return {"alone": agent}

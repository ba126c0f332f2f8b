"""A data set of positions, each labelled with its optimal moves."""

from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from smallwits.agents.classifier import THRESHOLD
from smallwits.core.agent import argmax_mask
from smallwits.core.encoding import Encoding
from smallwits.core.errors import UserError
from smallwits.core.game import Game, title
from smallwits.core.metrics import Metrics
from smallwits.core.solver import values_of
from smallwits.data.data_set import DataSet, Examples
from smallwits.data.labelled_file import Labelled, read_labelled
from smallwits.optim.losses import Loss
from smallwits.solvers.graph import state_graph
from smallwits.solvers.induction import SolutionTable
from smallwits.solvers.limits import SMALL, GameTooLargeError
from smallwits.solvers.tables import table_if_any, table_of


def solved_moves(game: Game) -> Labelled:
    """Every unfinished position of a small game, labelled by the solver."""
    graph = state_graph(game)
    states = graph.states[~graph.is_finished]
    return Labelled(states, table_of(game).optimal(states))


def sampled_moves(table: SolutionTable, count: int) -> Labelled:
    """A fixed sample of about `count` positions from the table, labelled by the solver."""
    states = table.sample(count)
    return Labelled(states, table.optimal(states), values_of(table.move_scores(states)))


class MoveLabels(DataSet):
    loss = Loss.LABELS

    def __init__(self, game: Game, encoding: Encoding, path: str | None = None) -> None:
        self.game, self.encoding, self.path = game, encoding, path
        self.outputs = game.num_moves

    @cached_property
    def rows(self) -> Labelled:
        if self.path:
            return read_labelled(Path(self.path).expanduser(), self.game)
        with suppress(GameTooLargeError):
            return solved_moves(self.game)
        if (table := table_if_any(self.game)) is None:
            raise UserError(
                f"{title(self.game)} is too large to solve, so it has no labels;"
                " give a file in data.path, or learn by self-play with model=policy_value_net"
            )
        return sampled_moves(table, SMALL)

    def examples(self) -> Examples:
        states, labels, _ = self.rows
        shown = self.encoding.to_shown(labels, states)
        return Examples(self.encoding(states), shown.float())

    def describe(self) -> str:
        source = f"from {self.path}" if self.path else "labelled by the solver"
        boards = int(self.groups("board").max()) + 1
        return f"{len(self.rows.states):,} rows of {boards:,} distinct boards, {source}"

    def groups(self, by: str) -> Tensor:
        states = self.rows.states
        if by == "rows":
            return torch.arange(len(states))
        shown = self.game.canonical(states)[0] if by == "symmetry" else states
        # Number the groups in the state graph's order. A saved run's folds depend on that order.
        with suppress(GameTooLargeError):
            shown = state_graph(self.game).nodes(shown)
        return shown.unique(dim=0, return_inverse=True)[1]

    def metrics(self, rows: Tensor, predictions: Tensor) -> Metrics:
        states, labels = self.rows.states[rows], self.rows.labels[rows]
        scores = self.encoding.from_shown(predictions, states)
        right = (scores > THRESHOLD) == labels
        top = argmax_mask(scores, self.game.legal_moves(states))
        shares = {
            "exact_match": right.all(1),
            "per_label": right,
            # If several moves tie for the top, all of them must be optimal.
            "top_move_optimal": ~(top & ~labels).any(1),
        }
        return {name: share.double().mean().item() for name, share in shares.items()}

    def state_dict(self) -> dict[str, Any]:
        # Store the rows in the checkpoint, so that the run still resumes if the file is gone.
        return {"states": self.rows.states, "labels": self.rows.labels} if self.path else {}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        if self.path:
            self.rows = Labelled(**state)

"""`BatchedGame`: a `PlainGame` as a `Game`. If it is small, its rules are look-ups in one walk."""

import re
from functools import cached_property
from textwrap import fill
from typing import Any, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from smallwits.core.errors import UserError
from smallwits.core.game import Game, State, as_text, information_states, legal_labels
from smallwits.core.plain_game import PlainGame
from smallwits.core.traits import LONGEST, Traits
from smallwits.plain.cells import CellCode
from smallwits.plain.rules import RowByRow
from smallwits.runtime.jit import jit
from smallwits.solvers.extensive.graph import Edges, GameGraph
from smallwits.solvers.extensive.sweeps import longest_and_histories
from smallwits.solvers.extensive.walk import graph_if_any, survey_of

Other = TypeVar("Other")
LENGTH_MARGIN = 4
"""A game too large to walk is taken to last at most this many times its longest random game."""
MOVES_WIDTH = 40


def batched(game: PlainGame | Other) -> "BatchedGame | Other":
    """Anything but a `PlainGame` is returned as it is."""
    return BatchedGame(game) if isinstance(game, PlainGame) else game


class BatchedGame(Game):
    """A state is the plain game's own tuple, as a row."""

    def __init__(self, plain: PlainGame) -> None:
        self.plain, self.rules = plain, RowByRow(plain)

    @property
    def as_written(self) -> PlainGame:
        return self.plain

    @property
    def uncached_rules(self) -> RowByRow:
        return self.rules

    def forget_walk(self) -> None:
        self.rules = RowByRow(self.plain)
        for name in ("graph", "traits", "stake", "max_length"):
            vars(self).pop(name, None)

    @cached_property
    def graph(self) -> GameGraph | None:
        return graph_if_any(self)

    @cached_property
    def traits(self) -> Traits:  # type: ignore[override]
        return (self.graph or survey_of(self)).traits

    @cached_property
    def stake(self) -> float:  # type: ignore[override]
        return (self.graph or survey_of(self)).stake

    @cached_property
    def max_length(self) -> int:  # type: ignore[override]
        if self.graph and not self.traits.cycles:
            return int(longest_and_histories(self.graph.edges, self.graph.components)[0])
        guess = LONGEST if self.traits.cycles else LENGTH_MARGIN * survey_of(self).longest
        return getattr(self.plain, "max_length", guess)

    @property
    def num_moves(self) -> int:  # type: ignore[override]
        return self.rules.num_moves

    @property
    def board_shape(self) -> tuple[int, int]:  # type: ignore[override]
        return 1, len(self._code.places)

    def initial(self, batch: int, device: torch.device | str) -> State:
        return self.rules.initial(1, "cpu").repeat(batch, 1).to(device)

    def player(self, state: State) -> Tensor:
        if not self.graph:
            return self.rules.player(state.cpu()).to(state.device)
        return _like(state, self.graph.edges.players[self._nodes(state)]).long()

    def legal_moves(self, state: State) -> Tensor:
        if not self.graph:
            return self.rules.legal_moves(state.cpu()).to(state.device)
        return _like(state, _legal(self.graph.edges, self._nodes(state), self.num_moves))

    def step(self, state: State, move: Tensor) -> State:
        """An illegal move leaves its state as it is."""
        before, move = state.cpu(), move.cpu().long()
        if self.graph:
            after = _children(self.graph.edges, self._nodes(before), move.contiguous().numpy())
            return self.graph.states(after).to(state.device)
        # Chance's outcomes may lie outside the players' moves.
        is_legal = self.rules.legal_moves(before).gather(1, move[:, None] % self.num_moves)[:, 0]
        return self._step_where(is_legal | (self.rules.player(before) == 0), state, move)

    def successors(self, state: State) -> State:
        before = state.repeat_interleave(self.num_moves, dim=0)
        moves, legal = torch.arange(self.num_moves).repeat(len(state)), self.legal_moves(state)
        after = self._step_where(legal.cpu().flatten(), before, moves)
        return after.unflatten(0, (len(state), self.num_moves))

    def outcome(self, state: State) -> Tensor:
        if not self.graph:
            is_over = self.finished(state)
            outcomes = self.rules.outcome(state[is_over].cpu()).float().to(state.device)
            return outcomes.new_zeros(len(state)).masked_scatter(is_over, outcomes)
        return _like(state, self.graph.outcomes[self._nodes(state)].astype(np.float32))

    def chance(self, state: State) -> tuple[Tensor, Tensor]:
        if self.graph:
            found = map(torch.from_numpy, _chances(self.graph.edges, self._nodes(state)))
        outcomes, chances = found if self.graph else self.rules.chance(state.cpu())
        return outcomes.to(state.device), chances.float().to(state.device)

    def observe(self, state: State) -> Tensor:
        if not self.graph:
            return self.rules.observe(state.cpu()).to(state.device)
        rows = torch.from_numpy(self.graph.information_of[self._nodes(state)]).long()
        return self.graph.information.states[rows, 1:].long().to(state.device)

    def cells(self, state: State) -> Tensor:
        """They show the observation if something is hidden, and are then 0 where nobody decides."""
        if not self.traits.hidden:
            return self._code.cells(state.cpu()).to(state.device)
        cells, decides = (
            torch.zeros(len(state), self.board_shape[1]),
            self.legal_moves(state).any(1),
        )
        if decides.any():
            cells[decides.cpu()] = self._code.cells(information_states(self, state[decides]).cpu())
        return cells.to(state.device)

    def parse(self, text: str) -> State:
        """Reads an observation, or else a state. A leading X or O says whose observation it is."""
        text = as_text(text).strip()
        if not (typed := re.fullmatch(r"(?i)([xo]?)([-\d\s,:()\[\]]*)", text)):
            raise self._unknown(text)
        numbers = torch.tensor([int(it[:18]) for it in re.findall(r"-?\d+", typed[2])]).long()
        known = self.graph.information.states if self.graph else None
        if (
            known is None
            and not self.traits.hidden
            and numbers.shape == self.initial(1, "cpu")[0].shape
        ):
            return numbers[None]
        if known is None:
            known = information_states(self, survey_of(self).decisions)
        if known.shape[1] == 1 + len(numbers):
            for player in {"x": [1], "o": [-1], "": [1, -1]}[typed[1].lower()]:
                wanted = torch.cat([torch.tensor([player]), numbers])
                for row in (known == wanted).all(1).nonzero()[:1, 0].tolist():
                    if self.graph:
                        return self.graph.states(self.graph.examples[row : row + 1])
                    return survey_of(self).decisions[row : row + 1]
        raise self._unknown(text)

    def render(self, state: State) -> str:
        if self.legal_moves(state).any():
            return self.plain.render(tuple(self.observe(state)[0].tolist()))
        # There is no observation here, so only a game whose observations are its states can tell.
        row = tuple(state[0].tolist())
        if not survey_of(self).traits.hidden:
            return self.plain.render(row)
        return "(hidden)" if self.traits.hidden else PlainGame.render(self.plain, row)

    def render_line(self, state: State) -> str:
        return f"({', '.join(map(str, self.observe(state)[0].tolist()))})"

    def render_moves(self, state: State) -> str:
        named = (f"{m}={self.move_name(state, m)}".rstrip("=") for m in legal_labels(self, state))
        return fill(" ".join(named), MOVES_WIDTH, break_on_hyphens=False)

    def move_name(self, state: State, move: int) -> str:
        return self.plain.move_names[move] if move < len(self.plain.move_names) else ""

    @cached_property
    def _code(self) -> CellCode:
        """It is never made again, since a network has been trained on it."""
        if self.graph:
            index = self.graph.information if self.traits.hidden else self.graph.index
            return CellCode.covering(index.states)
        found = survey_of(self)
        return CellCode.covering(
            information_states(self, found.decisions) if self.traits.hidden else found.states
        )

    def _nodes(self, state: State) -> NDArray[np.int64]:
        assert self.graph
        return self.graph.index.nodes(state).numpy()

    def _step_where(self, is_made: Tensor, state: State, move: Tensor) -> State:
        after = state.cpu().clone()
        if is_made.any():
            after[is_made] = (self if self.graph else self.rules).step(
                after[is_made], move[is_made]
            )
        return after.to(state.device)

    def _unknown(self, text: str) -> UserError:
        example = self.render_line(survey_of(self).decisions[-1:]).strip("()").replace(" ", "")
        return UserError(
            f"no player is known to see {text!r:.80};"
            f" give an observation, as in position=[{example}]"
        )


def _like(state: State, array: NDArray[Any]) -> Tensor:
    return torch.from_numpy(array).to(state.device)


@jit(nogil=True)
def _legal(edges: Edges, nodes: NDArray[np.int64], num_moves: int) -> NDArray[np.bool_]:
    legal = np.zeros((len(nodes), num_moves), np.bool_)
    for row, node in enumerate(nodes):
        if edges.players[node]:
            for edge in range(edges.first[node], edges.first[node + 1]):
                legal[row, edges.moves[edge]] = True
    return legal


@jit(nogil=True)
def _children(
    edges: Edges, nodes: NDArray[np.int64], moves: NDArray[np.int64]
) -> NDArray[np.int64]:
    children = nodes.copy()
    for row, node in enumerate(nodes):
        for edge in range(edges.first[node], edges.first[node + 1]):
            if edges.moves[edge] == moves[row]:
                children[row] = edges.children[edge]
    return children


@jit(nogil=True)
def _chances(
    edges: Edges, nodes: NDArray[np.int64]
) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    shape = len(nodes), (edges.first[nodes + 1] - edges.first[nodes]).max()
    outcomes, chances = np.zeros(shape, np.int64), np.zeros(shape)
    for row, node in enumerate(nodes):
        for column, edge in enumerate(range(edges.first[node], edges.first[node + 1])):
            outcomes[row, column], chances[row, column] = edges.moves[edge], edges.chances[edge]
    return outcomes, chances

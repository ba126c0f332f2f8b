"""Reads and writes files of labelled positions, in the layouts that docs/files.md describes."""

import json
import re
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np
import torch
from torch import Tensor

from smallwits.core.errors import UserError, one_of
from smallwits.core.game import Game, State, as_text
from smallwits.data.text_rows import (
    MAX_HEADING_LINES,
    NUMBER,
    NumberedLine,
    fields_of,
    has_index,
    names_after_index,
    read_lines,
    split_heading,
)
from smallwits.solvers.graph import state_graph

MAX_SCORED_ROWS = 100_000
JSON_ROW = re.compile(r'^\s*{\s*"|"\s*:\s*\[')
ILLEGAL = "."
FULL_COLUMN = (-1000, -99)
"""The scores that Pascal Pons' solver and Kaggle's Connect Four data set give an illegal move."""

Row: TypeAlias = tuple[list[int], Sequence[float]]
"""One parsed row: a state, and a label or a value for each move. The highest are the good moves."""


class Labelled(NamedTuple):
    states: State
    labels: Tensor
    """[rows, moves], True for a good move."""
    values: Tensor | None = None
    """[rows, moves], if known: +1, 0 or -1 for the mover under perfect play, or -inf if illegal."""


class Layout(NamedTuple):
    width: int
    contents: str
    read: Callable[[list[str]], Row]


def write_labelled(path: Path, game: Game, rows: Labelled) -> None:
    table = torch.cat([_written_cells(game, rows.states), rows.labels.long()], dim=1)
    with path.open("x", encoding="utf-8") as file:
        np.savetxt(file, table.numpy(), fmt="%d")


def read_labelled(path: Path, game: Game, every_best_move: bool = False) -> Labelled:
    """Reads a file in any known layout.

    With `every_best_move`, a layout that lists only one best move is refused, because an audit
    would count the other best moves as mistakes.
    """
    reader, rows = _Reader(game), list[Row]()
    number = 1
    read: Callable[[str], Row]
    lines = read_lines(path)
    try:
        is_json = [bool(JSON_ROW.search(line[:200])) for _, line in lines[: MAX_HEADING_LINES + 1]]
        if any(is_json):
            lines, read, scored = lines[is_json.index(True) :], reader.json_row, True
        else:
            heading, lines = split_heading(lines, reader.is_position)
            if not lines:
                raise ValueError(f"the file has no rows; {reader.advice}")
            number = lines[0][0]
            read, layout = reader.text_rows(heading, lines)
            scored = layout is reader.scores
            if every_best_move and layout is reader.one_move:
                raise ValueError(
                    "each row lists only one of its best moves, so score every move instead"
                )
        if scored and len(lines) > MAX_SCORED_ROWS:
            number = lines[MAX_SCORED_ROWS][0]
            raise ValueError(f"that is over the limit of {MAX_SCORED_ROWS:,} positions; use fewer")
        for number, line in lines:  # noqa: B007  # The error below reports `number`.
            rows.append(read(line))
    except ValueError as error:
        raise UserError(f"{path}, line {number}: {error}") from None
    states, marks = (torch.from_numpy(np.array(part)) for part in zip(*rows, strict=True))
    labels, values = marks == marks.amax(1, keepdim=True), marks.float() if scored else None
    return Labelled(states.to(game.initial(1, "cpu").dtype), labels, values)


class _Reader:
    def __init__(self, game: Game) -> None:
        self.game, moves = game, game.num_moves
        self.cells = cells = game.cells(game.initial(1, "cpu")).shape[1]
        self.scores = Layout(
            1 + moves, f"a position, the scores of its {moves} moves", self._scores
        )
        self.labels = Layout(cells + moves, f"{cells} cells, {moves} labels", self._labels)
        self.one_move = Layout(cells + 1, f"{cells} cells, the best move", self._one_move)
        self.layouts = [self.scores] if game.large else [self.labels, self.one_move, self.scores]
        self.advice = f"give {one_of(f'{n} values ({what})' for n, what, _ in self.layouts)}"

    def text_rows(
        self, heading: list[NumberedLine], lines: list[NumberedLine]
    ) -> tuple[Callable[[str], Row], Layout]:
        """Detects the layout from the first row, and returns a parser for all rows with it."""
        first = fields_of(lines[0][1])
        # The row is one value short. Without this check, its index would be read as a value.
        if names_after_index(heading, lines) == len(first):
            raise ValueError(f"a value is blank; write {ILLEGAL!r} for an illegal move")
        one_too_many = self._layout_of(first[1:]) and not self._layout_of(first)
        skip = 1 if one_too_many and has_index(heading, lines) else 0
        if len(first) == self.cells + 1 and first[-1].isalpha():
            raise ValueError(f"{first[-1]!r:.20} is a result, and no move is scored; {self.advice}")
        if (layout := self._layout_of(first[skip:])) is None:
            own_score = len(first) == 2 and self.is_position(first[0])
            found = "only the position's own score" if own_score else f"{len(first)} values"
            raise ValueError(f"found {found}; {self.advice}")

        def read(line: str) -> Row:
            if len(fields := fields_of(line)[skip:]) != layout.width:
                raise ValueError(
                    f"expected {layout.width} values ({layout.contents}), found {len(fields)}"
                )
            return layout.read(fields)

        return read, layout

    def json_row(self, line: str) -> Row:
        try:
            row = json.loads(line)
            fields = [as_text(row["board"]), *map(as_text, row["move score"])]
        except (ValueError, LookupError, TypeError, RecursionError):
            raise ValueError('give a JSON object with a "board" and a "move score" list') from None
        if len(fields) != self.scores.width:
            raise ValueError(f'"move score" must have {self.game.num_moves} numbers')
        return self._scores(fields)

    def is_position(self, text: str) -> bool:
        try:
            self.game.parse(text)
        except ValueError:
            return False
        return True

    def _layout_of(self, fields: list[str]) -> Layout | None:
        fitting = [layout for layout in self.layouts if layout.width == len(fields)]
        if self.scores in fitting and (self.is_position(fields[0]) or self._is_long(fields[0])):
            return self.scores
        return next(iter(fitting), None)

    def _is_long(self, field: str) -> bool:
        """Whether the field is long enough to be a mistyped position, and is not one cell that
        NumPy wrote as 1.000000e+00.
        """
        return len(field) > self.cells / 2 and not (NUMBER.fullmatch(field) and "." in field[1:3])

    def _scores(self, fields: list[str]) -> Row:
        """Parses a position and its moves' scores, which are for the player to move.

        A move is good if no other has a better result (win, draw or loss), whatever its margin.
        """
        state, signs = self.game.parse_unfinished(fields[0]), []
        moves = zip(fields[1:], self.game.legal_moves(state)[0].tolist(), strict=True)
        for label, (field, legal) in enumerate(moves, self.game.first_label):
            score = float(field) if NUMBER.fullmatch(field) else None
            if legal and score in (None, *FULL_COLUMN):
                raise ValueError(f"move {label} is legal, so it needs a score, not {field!r:.20}")
            if not legal and field != ILLEGAL and score not in FULL_COLUMN:
                raise ValueError(
                    f"move {label} is illegal, so it needs {ILLEGAL!r}, not {field!r:.20}"
                )
            signs.append((score > 0) - (score < 0) if legal and score is not None else -np.inf)
        return state[0].tolist(), signs

    def _labels(self, fields: list[str]) -> Row:
        state, legal = self._board(fields[: self.cells])
        labels = [_number(field, "a label", (0, 1)) == 1 for field in fields[self.cells :]]
        return state, self._legal_labels(labels, legal)

    def _one_move(self, fields: list[str]) -> Row:
        state, legal = self._board(fields[:-1])
        names = tuple(self.game.first_label + move for move in range(self.game.num_moves))
        best = _number(fields[-1], "the best move", names)
        return state, self._legal_labels([name == best for name in names], legal)

    def _legal_labels(self, labels: list[bool], legal: list[bool]) -> list[bool]:
        for move, (label, allowed) in enumerate(zip(labels, legal, strict=True)):
            if label and not allowed:
                name = self.game.first_label + move
                raise ValueError(f"square {name} is taken, so it cannot be a good move")
        if not any(labels):
            raise ValueError("no move is labelled 1; mark at least one")
        return labels

    def _board(self, fields: list[str]) -> tuple[list[int], list[bool]]:
        """Parses a board's cells into its state and its legal moves."""
        found = self._boards.get(tuple(_number(field, "a cell", (1, -1, 0)) for field in fields))
        if found is None:
            raise ValueError("the board is impossible with O (-1) to move; correct or remove it")
        if not any(found[1]):
            raise ValueError("the game on that board is over; remove the row")
        return found

    @cached_property
    def _boards(self) -> dict[tuple[int, ...], tuple[list[int], list[bool]]]:
        graph = state_graph(self.game)
        # Finished positions go first, so that an unfinished one with the same cells replaces them.
        order = (~graph.is_finished).argsort()
        boards = map(tuple, _written_cells(self.game, graph.states[order]).tolist())
        found = zip(graph.states[order].tolist(), graph.legal[order].tolist(), strict=True)
        return dict(zip(boards, found, strict=True))


def _written_cells(game: Game, states: State) -> Tensor:
    """The cells in the file's convention, in which the player to move is always O (-1)."""
    return (game.cells(states) * -game.player(states)[:, None]).long()


def _number(field: str, what: str, allowed: tuple[int, ...]) -> int:
    if not NUMBER.fullmatch(field) or float(field) not in allowed:
        raise ValueError(
            f"{what} must be one of {', '.join(map(str, allowed))}, not {field[:20]!r}"
        )
    return int(float(field))

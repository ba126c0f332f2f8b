"""`analyze`: an agent's score for each move in a position, and the move's perfect-play result."""

from dataclasses import dataclass
from math import inf, isinf, isnan
from typing import NamedTuple

from PIL import Image, ImageDraw, ImageFont
from torch import Tensor

from smallwits.core.agent import Agent
from smallwits.core.errors import UserError
from smallwits.core.game import State, seat_name
from smallwits.core.registry import spec_of
from smallwits.core.solver import WIN, values_of
from smallwits.evaluation.boards import show_position

VERDICTS = {1.0: "win", 0.0: "draw", -1.0: "loss"}
UNSOLVED = "unsolved"
CELL, CAPTION = 96, 30
"""In pixels: the side of one move's box, and the height of the caption."""
PALE, DEEP = (240, 245, 250), (110, 170, 220)
"""The colours of the lowest and the highest score."""


class Move(NamedTuple):
    move: int
    score: float
    """The agent's own score for the move."""
    verdict: str
    """The move's result under perfect play: win at once, win, draw, loss, or unsolved."""
    best: bool
    """Whether it is one of the agent's best moves."""
    optimal: bool
    """False if another move is known to be better."""
    distance: int | None
    """For a win or a loss: the moves of both sides until the end, this one included."""

    @property
    def outlook(self) -> str:
        """The verdict with its distance, as in "wins in 3"."""
        if self.distance is None or self.verdict == "win at once":
            return self.verdict
        return f"{'wins' if self.verdict == 'win' else 'loses'} in {self.distance}"


@dataclass(frozen=True)
class Analysis:
    """The result of `analyze`. It prints as a table, and a notebook draws a box per move."""

    agent: Agent
    state: State
    moves: list[Move]
    """The legal moves, the highest score first."""

    def __str__(self) -> str:
        game = self.agent.game
        lines = [
            show_position(game, self.state) if game.has_move_key else game.render(self.state),
            f"\n{self._mover} to move\n",
            f"move  {self.agent.score_name:>11}  perfect play",
        ]
        for move in self.moves:
            verdict = "" if move.optimal else ", a mistake"
            remark = f"<- {self.agent.best_name}{verdict}" if move.best else ""
            lines.append(
                f"{move.move:>4}  {show_score(move.score):>11}  {move.outlook:<12}  {remark}"
            )
        return "\n".join(line.rstrip() for line in lines)

    def __repr__(self) -> str:
        return str(self)

    def _repr_png_(self) -> bytes | None:
        return self.picture()._repr_png_()

    def picture(self) -> Image.Image:
        """Draws a box per move, darker for a higher score, with the agent's best moves framed.

        It uses Pillow, since importing Matplotlib would slow the start of every run.
        """
        game = self.agent.game
        rows, columns = game.move_grid
        picture = Image.new("RGB", (columns * CELL, rows * CELL + CAPTION), "white")
        draw = ImageDraw.Draw(picture)

        def write(square: int, text: str, size: int, down: float = 0.5) -> None:
            at = (square % columns + 0.5) * CELL, (square // columns + down) * CELL
            draw.text(at, text, "black", ImageFont.load_default(size), anchor="mm")

        scores = [move.score for move in self.moves if not isnan(move.score)] or [0]
        low, high = scores[-1], scores[0]
        for move in self.moves:
            depth = (
                (move.score - low) / (high - low) if low < move.score and high - low < inf else 0
            )
            square = move.move - game.first_label
            left, top = square % columns * CELL, square // columns * CELL
            fill = tuple(round(a + (b - a) * depth) for a, b in zip(PALE, DEEP, strict=True))
            box = (left + 2, top + 2, left + CELL - 3, top + CELL - 3)
            draw.rectangle(box, fill, outline="black", width=3 if move.best else 0)
            draw.text((left + 8, top + 6), str(move.move), "black", ImageFont.load_default(12))
            write(square, show_score(move.score), 18, 0.4)
            write(square, move.outlook, 14, 0.66)
        cells = game.cells(self.state)[0].tolist()
        if len(cells) == game.num_moves:  # Moves are cells, so draw the marks on the board.
            for square in (square for square, cell in enumerate(cells) if cell):
                write(square, seat_name(cells[square]), 56)
        caption = f"{self._mover} to move: {self.agent.score_name}, and perfect play"
        at = picture.width / 2, rows * CELL + CAPTION / 2
        draw.text(at, caption, "black", ImageFont.load_default(14), anchor="mm")
        return picture

    @property
    def _mover(self) -> str:
        return seat_name(self.agent.game.player(self.state).item())


def analyze(agent: Agent, position: str | State | None = None) -> Analysis:
    """Compares the agent's score for each move in one position with perfect play.

    `position` is text as a person types it, or one of the game's states. None is the opening.
    """
    game = agent.game
    state = game.initial(1, "cpu")
    if isinstance(position, Tensor) and position.numel() == state.numel():
        state = position.reshape(1, -1).to(state.dtype)
        if game.finished(state):
            raise UserError("the game is over in that state; give one with a move to make")
    elif position is not None:
        state = game.parse_unfinished(position)
    return Analysis(agent, state, moves_in(agent, state)[0])


def moves_in(agent: Agent, states: State) -> list[list[Move]]:
    """For each unfinished position, its legal moves, the highest score first."""
    game = agent.game
    exact = spec_of(game).solver(game).move_scores(states)
    values, legal = values_of(exact), game.legal_moves(states)
    optimal = ~(values.nan_to_num(-inf).amax(1, keepdim=True) > values)
    parts = (
        legal.nonzero(),
        *(part[legal] for part in (*agent.opinion(states), exact, values, optimal)),
    )
    found: list[list[Move]] = [[] for _ in states]
    for (row, move), score, best, result, value, is_optimal in zip(
        *map(Tensor.tolist, parts), strict=True
    ):
        verdict = "win at once" if result == WIN - 1 else VERDICTS.get(value, UNSOLVED)
        distance = WIN - abs(int(result)) if abs(value) == 1 else None
        found[row].append(
            Move(game.first_label + move, float(score), verdict, bool(best), is_optimal, distance)
        )
    return [sorted(row, key=lambda it: inf if isnan(it.score) else -it.score) for row in found]


def show_score(score: float) -> str:
    if isnan(score):
        return "-"
    if isinf(score):  # An ONNX value network scores a move that ends the game as infinite.
        return "win" if score > 0 else "loss"
    return f"{score:z,.0f}" if score.is_integer() else f"{score:.3f}"

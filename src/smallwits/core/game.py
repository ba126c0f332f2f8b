"""The Game seam: pure functions over a batch of states."""

from abc import ABC, abstractmethod
from functools import lru_cache
from typing import Any, TypeAlias

import torch
from torch import Tensor

from smallwits.core.errors import UserError

State: TypeAlias = Tensor
"""A batch of positions, one integer row each. What a row holds is the game's own business."""

SEATS = {"X": 1, "O": -1}
"""Each seat's name and its sign. X opens, and outcomes are from X's side."""


class BaseGame:
    """Whatever `game=` can name. Board games are `Game`s."""


class Rules(ABC):
    """What it takes to play. Every result lives on the device of its arguments."""

    num_moves: int
    max_length: int
    """No game lasts more moves than this."""

    @abstractmethod
    def initial(self, batch: int, device: torch.device | str) -> State:
        """The opening position, `batch` times."""

    @abstractmethod
    def player(self, state: State) -> Tensor:
        """Whose turn it is, or would be: [batch], +1 for X and -1 for O."""

    @abstractmethod
    def legal_moves(self, state: State) -> Tensor:
        """[batch, moves], True where the move may be made. A finished game has none."""

    @abstractmethod
    def step(self, state: State, move: Tensor) -> State:
        """The position after each move, [batch]. An illegal move may give any row."""

    @abstractmethod
    def outcome(self, state: State) -> Tensor:
        """[batch] floats: +1 if X has won, -1 if O has, else 0. `finished` tells a draw."""

    def finished(self, state: State) -> Tensor:
        """[batch], True where the game is over."""
        return ~self.legal_moves(state).any(1)

    def successors(self, state: State) -> State:
        """The position after every move: [batch, moves, ...], unchanged where it is illegal."""
        before = state.repeat_interleave(self.num_moves, dim=0)
        moves = torch.arange(self.num_moves, device=state.device).repeat(len(state))
        after = torch.where(
            self.legal_moves(state).reshape(-1, 1), self.step(before, moves), before
        )
        return after.unflatten(0, (len(state), self.num_moves))


class Game(Rules, BaseGame):
    """Rules, plus what encodings and people need. States are [batch, width]."""

    first_label = 0
    """What people call move 0. The others follow on."""
    large = False
    """True saves finding out that its positions do not fit in a table."""
    line_value = 1
    """What one of its `lines` is worth to its maker: -1 if it loses."""
    board_shape: tuple[int, int] | None = None
    """The rows and columns of its `cells`. By default `move_grid`, if a move is a cell."""

    @abstractmethod
    def cells(self, state: State) -> Tensor:
        """The board as encodings read it: [batch, cells], +1 for X's, -1 for O's, 0 if empty."""

    @abstractmethod
    def parse(self, text: str) -> State:
        """One position as a person types it: [1, width]. Raises ValueError with the reason."""

    @abstractmethod
    def render(self, state: State) -> str:
        """One position, [1, width], as lines of text."""

    def symmetries(self, state: State) -> tuple[State, Tensor]:
        """The equivalent positions, [batch, images, width], and their moves, [images, moves].

        Move m in image i is the original's move `moves[i, m]`.
        """
        return state[:, None], torch.arange(self.num_moves, device=state.device)[None]

    @property
    def move_grid(self) -> tuple[int, int]:
        """Rows and columns in which to lay out one number per move."""
        return 1, self.num_moves

    def render_moves(self, state: State) -> str:
        """The numbers of one position's legal moves, to show beside it."""
        legal, columns = legal_labels(self, state), self.move_grid[1]
        labels = range(self.first_label, self.first_label + self.num_moves)
        marks = [f"{label if label in legal else '.':>{len(str(labels[-1]))}}" for label in labels]
        return "\n".join(" ".join(marks[at : at + columns]) for at in range(0, len(marks), columns))

    @property
    def has_move_key(self) -> bool:
        """Whether `render_moves` says more than the moves' numbers."""
        return type(self).render_moves is not Game.render_moves

    def render_line(self, state: State) -> str:
        """One position on one line, for a message."""
        if not _grid(self):
            return " / ".join(self.render(state).splitlines())
        rows = boards(self, state)[0].sign().long().tolist()
        return "/".join("".join(".xo"[cell] for cell in row) for row in rows)

    def from_cells(self, cells: Tensor, player: Tensor) -> State:
        """The inverse of `cells` and `player`. By default a state is the cells, then the player."""
        return torch.cat([cells, player[:, None]], dim=1)[:, : self.initial(1, "cpu").shape[1]]

    def lines(self, cells: Tensor) -> Tensor:
        """The cells of each line that wins: [batch, lines, length]. By default there are none."""
        return cells[:, :0, None]

    def canonical(self, state: State) -> tuple[State, Tensor]:
        """The one image that stands for all, and the original of its moves: [batch, moves]."""
        images, moves = self.symmetries(state)
        leading = torch.ones(images.shape[:2], dtype=torch.bool, device=state.device)
        for column in images.unbind(2):  # The greatest in lexicographic order.
            column = column.masked_fill(~leading, torch.iinfo(column.dtype).min)
            leading &= column == column.amax(1, keepdim=True)
        chosen = leading.byte().argmax(1)
        return images[torch.arange(len(state), device=state.device), chosen], moves[chosen]

    def parse_unfinished(self, text: object) -> State:
        try:
            state = self.parse(as_text(text))
        except ValueError as error:  # A user's own game raises the plain kind.
            raise UserError(str(error)) from error
        if self.finished(state).item():
            raise UserError(
                f"the game is over in {text!r:.80}; give a position with a move to make"
            )
        return state


@lru_cache(maxsize=16)
@torch.inference_mode(False)  # It outlives the search that first asks for it.
def line_matrix(game: Game, device: torch.device) -> Tensor:
    """[cells, lines]: 1 where the cell is in the line."""
    cells = game.cells(game.initial(1, "cpu")).shape[1]
    return game.lines(torch.eye(cells, device=device)).sum(2)


def results(game: Game, state: State) -> Tensor:
    """[batch]: `outcome`, once it is seen to be a win, a draw or a loss."""
    outcomes = game.outcome(state)
    if (other := outcomes != outcomes.sign()).any():
        raise UserError(
            f"{type(game).__name__}.outcome gives {outcomes[other][0]:g};"
            " give +1 if X has won, -1 if O has, and otherwise 0"
        )
    return outcomes


def boards(game: Game, state: State) -> Tensor:
    """[batch, rows, columns]: the cells. A game with no grid has them in one row."""
    return game.cells(state).unflatten(1, _grid(game) or (1, -1))


def _grid(game: Game) -> tuple[int, int] | None:
    (rows, columns), cells = game.move_grid, game.cells(game.initial(1, "cpu")).shape[1]
    return game.board_shape or (
        game.move_grid if cells == game.num_moves == rows * columns else None
    )


def as_text(position: Any) -> str:
    """A position as it would be typed, from a number, a list, an array, or a list of rows."""
    position = position.tolist() if hasattr(position, "tolist") else position
    if isinstance(position, list | tuple):
        items = [" " if item is None else as_text(item) for item in position]
        return ("\n" if any(len(item) > 2 for item in items) else ",").join(items)
    return f"{position:g}" if isinstance(position, float) else str(position)


def legal_labels(game: Game, state: State) -> list[int]:
    """The legal moves of one position, as people call them."""
    return (game.legal_moves(state)[0].nonzero()[:, 0] + game.first_label).tolist()


def seat_name(sign: float) -> str:
    return "X" if sign > 0 else "O"


def title(game: BaseGame) -> str:
    """Its class, with any plain settings, since they make another game of the same class."""
    plain = {k: v for k, v in vars(game).items() if isinstance(v, int | float | str)}
    own = {k: v for k, v in plain.items() if k not in ("num_moves", "max_length", "large")}
    return " ".join([type(game).__name__, *(f"{k}={v}" for k, v in (own or plain).items())])

"""The `Game` interface: pure functions over a batch of states."""

from abc import ABC, abstractmethod
from functools import lru_cache
from typing import Any, ClassVar, TypeAlias

import torch
from torch import Tensor

from smallwits.core.errors import UserError
from smallwits.core.traits import BOARD, Traits

State: TypeAlias = Tensor
"""A batch of positions, each a row of integers. Each game lays out its rows as it likes."""

SEATS = {"X": 1, "O": -1}
"""The two players, as +1 and -1. X moves first, and outcomes are from X's point of view."""
FORFEIT = -1
"""Stands in for a move where an agent in a league has a fault. It loses the game at once."""


class BaseGame:
    """The base class of every game, cribbage included. Most use `Game` or `PlainGame`."""

    @property
    def as_written(self) -> "BaseGame":
        """The object whose class holds the rules: this one, or the `PlainGame` that it runs."""
        return self


class Rules(BaseGame, ABC):
    """The methods needed to play a game. Results are on the same device as the arguments."""

    num_moves: int
    max_length: int
    """No game lasts more moves than this. If `traits.cycles`, training stops a game here."""
    traits = BOARD
    stake = 1.0
    """The most that a player can win."""

    @abstractmethod
    def initial(self, batch: int, device: torch.device | str) -> State:
        """The opening position, `batch` times."""

    @abstractmethod
    def player(self, state: State) -> Tensor:
        """[batch]: +1 if X is to move, -1 if O is, and 0 if chance is. Never 0 once it is over."""

    @abstractmethod
    def legal_moves(self, state: State) -> Tensor:
        """[batch, moves], True where a player may make the move. A finished game has none."""

    @abstractmethod
    def step(self, state: State, move: Tensor) -> State:
        """Plays one move, [batch], in each position. The result of an illegal move is undefined."""

    @abstractmethod
    def outcome(self, state: State) -> Tensor:
        """[batch] floats: what X has won, such as +1 or -1. It is 0 in an unfinished game."""

    def chance(self, state: State) -> tuple[Tensor, Tensor]:
        """Where chance is to move: outcomes for `step` and their probabilities, [batch, any]."""
        raise UserError(f"{class_name(self)}.player must give +1 for X and -1 for O")

    def observe(self, state: State) -> Tensor:
        """[batch, any] integers: all that the player to move has seen."""
        return state

    def finished(self, state: State) -> Tensor:
        """[batch], True where the game is over."""
        has_no_move = ~self.legal_moves(state).any(1)
        return has_no_move & (self.player(state) != 0) if self.traits.chance else has_no_move

    def successors(self, state: State) -> State:
        """The position after every move: [batch, moves, ...], unchanged where it is illegal."""
        before = state.repeat_interleave(self.num_moves, dim=0)
        moves = torch.arange(self.num_moves, device=state.device).repeat(len(state))
        after = torch.where(
            self.legal_moves(state).reshape(-1, 1), self.step(before, moves), before
        )
        return after.unflatten(0, (len(state), self.num_moves))


class Game(Rules):
    """`Rules`, plus the board's cells, symmetries and text form. States are [batch, width]."""

    first_label = 0
    """The number by which people call move 0, such as 1 for Connect Four's first column."""
    shows_only_names = False
    """True hides the moves' numbers from a person, where a `move_name` may be another number."""
    large = False
    """True declares the game too large to solve, so that its size is never estimated."""
    line_value = 1
    """For `minimax`: +1 if completing one of the `lines` wins, and -1 if it loses."""
    version: ClassVar[int | str | None] = None
    """Set this to let the solver cache your game's solution. Change it when the rules change.

    A subclass must set its own. See `solvers/cache_keys.py`.
    """
    board_shape: tuple[int, int] | None = None
    """The rows and columns of `cells`. The default is `move_grid`, if there is a move per cell."""

    @abstractmethod
    def cells(self, state: State) -> Tensor:
        """The board as encodings read it: [batch, cells], +1 for X's, -1 for O's, 0 if empty."""

    @abstractmethod
    def parse(self, text: str) -> State:
        """Reads one typed position, as [1, width]. Raises ValueError with the reason."""

    @abstractmethod
    def render(self, state: State) -> str:
        """One position, [1, width], as lines of text. It shows only what the mover can see."""

    def symmetries(self, state: State) -> tuple[State, Tensor]:
        """The states under each symmetry, [batch, symmetries, width], and a map of the moves.

        The map is [symmetries, moves]: move m after symmetry i is the original's move `moves[i,
        m]`. By default the only symmetry is the identity.
        """
        return state[:, None], torch.arange(self.num_moves, device=state.device)[None]

    @property
    def move_grid(self) -> tuple[int, int]:
        """The rows and columns in which to display one number per move."""
        return 1, self.num_moves

    def move_name(self, state: State, move: int) -> str:
        """A move in words, if its number does not say enough."""
        return ""

    def render_moves(self, state: State) -> str:
        """The numbers of one position's legal moves, to show beside it."""
        return _labels_in_a_grid(self, state)

    @property
    def has_move_key(self) -> bool:
        """Whether the game overrides `render_moves` to show a legend of what each move means."""
        opening = self.initial(1, "cpu")
        return self.render_moves(opening) != _labels_in_a_grid(self, opening)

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
        """One representative of each position's symmetry class, and the map of its moves.

        The representative is the lexicographically greatest state. The map is [batch, moves], as in
        `symmetries`. Stored networks and matchboxes depend on this choice.
        """
        equivalents, moves = self.symmetries(state)
        leading = torch.ones(equivalents.shape[:2], dtype=torch.bool, device=state.device)
        for column in equivalents.unbind(2):
            column = column.masked_fill(~leading, torch.iinfo(column.dtype).min)
            leading &= column == column.amax(1, keepdim=True)
        chosen = leading.byte().argmax(1)
        return equivalents[torch.arange(len(state), device=state.device), chosen], moves[chosen]

    @property
    def uncached_rules(self) -> Rules:
        """The rules that a walk calls. For a `PlainGame` they are its Python, not look-ups."""
        return self

    def forget_walk(self) -> None:
        """Drops any look-up tables, because the rules may have changed."""

    def parse_unfinished(self, text: object) -> State:
        """Like `parse`, but it also takes lists and arrays, and refuses a finished game."""
        try:
            state = self.parse(as_text(text))
        except ValueError as error:  # A user's game raises ValueError, not UserError.
            raise UserError(str(error)) from error
        if self.finished(state).item():
            raise UserError(
                f"the game is over in {text!r:.80}; give a position with a move to make"
            )
        return state


@lru_cache(maxsize=16)
@torch.inference_mode(False)  # The cached tensor may be made in a search and used in training.
def line_matrix(game: Game, device: torch.device) -> Tensor:
    """[cells, lines]: 1 where the cell is in the line."""
    cells = game.cells(game.initial(1, "cpu")).shape[1]
    return game.lines(torch.eye(cells, device=device)).sum(2)


def results(game: Game, state: State) -> Tensor:
    """[batch]: the game's `outcome`. Raises UserError unless each is +1, 0 or -1."""
    outcomes = game.outcome(state)
    if (other := outcomes != outcomes.sign()).any():
        raise UserError(
            f"{class_name(game)}.outcome gives {outcomes[other][0]:g};"
            " give +1 if X has won, -1 if O has, and otherwise 0"
        )
    return outcomes


def boards(game: Game, state: State) -> Tensor:
    """[batch, rows, columns]: the cells as a grid, or as one row if the game has no grid."""
    return game.cells(state).unflatten(1, _grid(game) or (1, -1))


def _grid(game: Game) -> tuple[int, int] | None:
    (rows, columns), cells = game.move_grid, game.cells(game.initial(1, "cpu")).shape[1]
    return game.board_shape or (
        game.move_grid if cells == game.num_moves == rows * columns else None
    )


def _labels_in_a_grid(game: Game, state: State) -> str:
    """The labels of the legal moves, laid out by `move_grid`, with a dot for each other move."""
    legal, columns = legal_labels(game, state), game.move_grid[1]
    labels = range(game.first_label, game.first_label + game.num_moves)
    marks = [f"{label if label in legal else '.':>{len(str(labels[-1]))}}" for label in labels]
    return "\n".join(" ".join(marks[at : at + columns]) for at in range(0, len(marks), columns))


def as_text(position: Any) -> str:
    """Converts a number, a list, an array or a list of rows to the text that `parse` reads."""
    position = position.tolist() if hasattr(position, "tolist") else position
    if isinstance(position, list | tuple):
        items = [" " if item is None else as_text(item) for item in position]
        return ("\n" if any(len(item) > 2 for item in items) else ",").join(items)
    return f"{position:g}" if isinstance(position, float) else str(position)


def legal_labels(game: Game, state: State) -> list[int]:
    """The legal moves of one position, numbered from the game's `first_label`."""
    return (game.legal_moves(state)[0].nonzero()[:, 0] + game.first_label).tolist()


def information_states(rules: Rules, state: State) -> Tensor:
    """[batch, any]: the player to move, and then their observation."""
    observation = rules.observe(state)
    return torch.cat([rules.player(state)[:, None].to(observation.dtype), observation], dim=1)


def is_extensive(game: object) -> bool:
    return isinstance(game, Game) and not game.traits.is_board


def require_traits(game: BaseGame, allowed: Traits, what: str, fix: str) -> None:
    """Refuses a game with any other traits. `what` names the thing that cannot cope with them."""
    if isinstance(game, Game) and (beyond := game.traits.beyond(allowed)):
        raise UserError(f"{what} does not work in {title(game)}, which has {beyond}; {fix}")


def class_name(game: BaseGame) -> str:
    return type(game.as_written).__name__


def seat_name(sign: float) -> str:
    return "X" if sign > 0 else "O"


def title(game: BaseGame) -> str:
    """The game's class and its scalar settings, as in "ConnectFour columns=5 rows=4"."""
    plain = {k: v for k, v in vars(game.as_written).items() if isinstance(v, int | float | str)}
    own = {k: v for k, v in plain.items() if k not in ("num_moves", "max_length", "large", "stake")}
    return " ".join([class_name(game), *(f"{k}={v}" for k, v in (own or plain).items())])

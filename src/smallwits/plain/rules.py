"""A `PlainGame`'s rules over a batch, by calling them once for each row. It checks each answer."""

from collections.abc import Iterable, Sequence
from math import isfinite
from numbers import Real

import numpy as np
import torch
from torch import Tensor

from smallwits.core.errors import UserError
from smallwits.core.game import Rules, State, class_name
from smallwits.core.plain_game import Integers, PlainGame
from smallwits.core.traits import Traits
from smallwits.solvers.extensive.walk import SUM_TOLERANCE, wrong_chances


class RowByRow(Rules):
    """Its tensors are on the CPU. `step` takes only legal moves, and `outcome` finished games."""

    def __init__(self, plain: PlainGame) -> None:
        self.plain, self.num_moves = plain, getattr(plain, "num_moves", 0)
        if not isinstance(self.num_moves, int) or self.num_moves < 1:
            raise self._broken("num_moves must be a whole number, 1 or more")
        if len(plain.move_names) not in (0, self.num_moves):
            raise self._broken(f"move_names must name all {self.num_moves} moves")
        # No sample of games could rule out a rare roll or secret, so these methods count as one.
        own = type(plain)
        self.traits = Traits(
            chance=own.chance is not PlainGame.chance, hidden=own.observe is not PlainGame.observe
        )
        self._widths: dict[str, int] = {}

    @property
    def as_written(self) -> PlainGame:
        return self.plain

    def initial(self, batch: int, device: torch.device | str) -> State:
        return self._rows("initial", [self.plain.initial() for _ in range(batch or 1)])[:batch]

    def player(self, state: State) -> Tensor:
        players = [*map(self.plain.player, _tuples(state))]
        if wrong := {*players} - {1, 0, -1}:
            row = players.index(wrong.pop())
            fix = "give +1, -1, or 0 for chance"
            raise self._broken(f"player gives {players[row]!r:.40}", state[row], fix)
        return torch.from_numpy(np.array(players, np.int64))

    def legal_moves(self, state: State) -> Tensor:
        plain, every_move = self.plain, set(range(self.num_moves))
        rows, moves = list[int](), list[int]()
        for row, one in enumerate(_tuples(state)):
            if plain.player(one):
                answer = plain.legal_moves(one)
                legal = [*answer] if isinstance(answer, Iterable) else answer
                if not _is_subset(legal, every_move):
                    fix = f"give [] or moves from 0 to {self.num_moves - 1}, or raise num_moves"
                    raise self._broken(f"legal_moves gives {legal!r:.60}", state[row], fix)
                rows += [row] * len(legal)
                moves += legal
        if moves and isinstance(moves[0], bool | np.bool_):
            raise self._broken(
                "legal_moves gives a mask", state[rows[0]], "list the moves' numbers"
            )
        mask = np.zeros((len(state), self.num_moves), bool)
        mask[rows, np.array(moves, np.int64)] = True
        return torch.from_numpy(mask)

    def step(self, state: State, move: Tensor) -> State:
        return self._rows("step", [*map(self.plain.step, _tuples(state), move.tolist())])

    def outcome(self, state: State) -> Tensor:
        outcomes = [*map(self.plain.outcome, _tuples(state))]
        for row, outcome in enumerate(outcomes):
            if type(outcome) is not int and not (isinstance(outcome, Real) and isfinite(outcome)):
                fix = "give a number: what X wins"
                raise self._broken(f"outcome gives {outcome!r:.40}", state[row], fix)
        return torch.from_numpy(np.array(outcomes, np.float64))

    def chance(self, state: State) -> tuple[Tensor, Tensor]:
        tables = [*map(self.plain.chance, _tuples(state))]
        for row, table in enumerate(tables):
            if not (hasattr(table, "items") and all(hasattr(key, "__index__") for key in table)):
                fix = "give a dict from each outcome, an integer, to its probability"
                raise self._broken(f"chance gives {table!r:.60}", state[row], fix)
            total = sum(table.values())
            if not (abs(total - 1) <= SUM_TOLERANCE and min(table.values()) >= 0):
                raise wrong_chances(self, state[row].tolist(), float(total))
        shape = len(tables), max(map(len, tables), default=1)
        outcomes, chances = np.zeros(shape, np.int64), np.zeros(shape)
        for row, table in enumerate(tables):
            outcomes[row, : len(table)], chances[row, : len(table)] = [*table], [*table.values()]
        return torch.from_numpy(outcomes), torch.from_numpy(chances)

    def observe(self, state: State) -> Tensor:
        return self._rows("observe", [*map(self.plain.observe, _tuples(state))])

    def render(self, observation: Integers) -> str:
        try:
            text = self.plain.render(observation)
        except (LookupError, ValueError) as error:
            raise self._broken(
                f"render raised {error!r} for {observation};"
                " it gets an observation, and not a state"
            ) from error
        if not isinstance(text, str):
            raise self._broken(f"render gives {text!r:.40}; return the text, and do not print it")
        return text

    def _rows(self, rule: str, answers: Sequence[Integers]) -> Tensor:
        kind = "observation" if rule == "observe" else "state"
        if not answers:
            return torch.zeros(0, self._widths.get(kind, 0), dtype=torch.long)
        rows = _as_integers(answers)
        if rows is not None and rows.shape[1] == self._widths.setdefault(kind, rows.shape[1]):
            return rows
        width = self._widths.get(kind, _width(answers[0]))
        wrong = next(answer for answer in answers if width is None or _width(answer) != width)
        length = f"{width} " if width else ""
        raise self._broken(
            f"{rule} gives {wrong!r:.80}; every {kind} must be a flat tuple of {length}integers,"
            " always of one length, so pad it with a value such as -1"
        )

    def _broken(self, what: str, row: Tensor | None = None, fix: str = "") -> UserError:
        where = "" if row is None else f" in the state {tuple(row.tolist())}; {fix}"
        return UserError(f"{class_name(self)}.{what}{where}")


class AnyMove(RowByRow):
    """As a `Game` must, it takes illegal moves and unfinished games too."""

    def __init__(self, plain: PlainGame, traits: Traits) -> None:
        super().__init__(plain)
        self.traits = traits

    def player(self, state: State) -> Tensor:
        players = super().player(state)
        if not (self.traits.chance or players.all()):
            self.chance(state[players == 0])  # It raises the error for a missing `chance`.
        return players

    def step(self, state: State, move: Tensor) -> State:
        # Chance's outcomes may lie outside the players' moves.
        is_made = self.legal_moves(state).gather(1, move[:, None] % self.num_moves)[:, 0]
        if self.traits.chance:
            is_made |= self.player(state) == 0
        after = state.clone()
        if is_made.any():
            after[is_made] = super().step(state[is_made], move[is_made])
        return after

    def outcome(self, state: State) -> Tensor:
        outcomes = super().outcome(state[is_over := self.finished(state)])
        return outcomes.new_zeros(len(state)).masked_scatter(is_over, outcomes)


def _is_subset(answer: object, moves: set[int]) -> bool:
    try:
        return moves.issuperset(answer)  # type: ignore[arg-type]
    except TypeError:
        return False


def _tuples(state: State) -> list[Integers]:
    return [*map(tuple, state.tolist())]


def _width(answer: Integers) -> int | None:
    """None unless it is a sequence of integers."""
    row = _as_integers([answer])
    return None if row is None else row.shape[1]


def _as_integers(answers: Sequence[Integers]) -> Tensor | None:
    """None unless they are all sequences of integers, of one length."""
    try:
        rows = np.array(answers)
    except ValueError:
        return None
    is_integers = rows.dtype.kind in "ib" or not rows.size
    return torch.from_numpy(rows.astype(np.int64)) if rows.ndim == 2 and is_integers else None

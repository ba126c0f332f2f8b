"""The diagnosis: when an agent's mistakes come, what they cost, and which are the costliest."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from textwrap import fill
from typing import NamedTuple

import torch
from torch import Tensor

from smallwits.core.errors import one_of
from smallwits.core.game import FORFEIT, SEATS, Game, State, seat_name
from smallwits.evaluation import drawing
from smallwits.evaluation.boards import WIDTH
from smallwits.evaluation.mistakes import Mistakes

COSTS = "win to loss", "draw to loss", "win to draw", "already lost"
"""What a mistake does to the perfect-play result, the worst first. Only a fault costs the last."""
KINDS = "missed win", "missed block", "deeper", "fault"
LISTED = 10_000
"""How many of the costliest mistakes are kept. The counts cover them all."""
MOVES_PRINTED = 12


class Category(NamedTuple):
    move_number: int
    seat: str
    cost: str
    kind: str
    reachable: bool | None
    """None if the audit was of a set of positions, which does not show where play leads."""


@dataclass(frozen=True)
class Mistake:
    game: Game = field(repr=False)
    state: State = field(repr=False)
    move: int | None
    """The agent's move, numbered as people do. None if it had a fault, and made no move."""
    right_moves: list[int]
    move_number: int
    seat: str
    cost: str
    kind: str
    reachable: bool | None

    @property
    def position(self) -> str:
        return self.game.render_line(self.state)

    def __str__(self) -> str:
        does = "gives no move" if self.move is None else f"plays {self.move}"
        right = one_of(map(str, self.right_moves))
        return f"in {self.position}, {self.seat} {does} and not {right} ({self.cost})"

    def pictures(self) -> list[drawing.Picture]:
        """The board after the agent's move, and after a right one."""
        right = self.right_moves[0]
        does = "No move" if self.move is None else f"It plays {self.move}"
        return [
            drawing.Picture(does, self._after(self.move, drawing.WRONG)),
            drawing.Picture(f"{right} is right", self._after(right, drawing.RIGHT)),
        ]

    def _after(self, label: int | None, colour: str) -> str:
        game, after = self.game, self.state
        if label is not None:
            after = game.step(after.clone(), torch.tensor([label - game.first_label]))
        lines, before = (game.render(state).splitlines() for state in (after, self.state))
        return drawing.board(lines, before, colour)


class Diagnosis:
    """An audit's mistakes, broken down. Each `by_` dict sums to `mistakes`."""

    def __init__(
        self, game: Game, batches: Iterable[Mistakes], scope: str, knows_reach: bool = True
    ) -> None:
        """`scope` says where the agent was asked, unless that was everywhere."""
        self.scope = f", in {scope}" if scope else ""
        self.game, self.knows_reach, self.counts = game, knows_reach, Counter[Category]()
        self._costliest: Mistakes | None = None
        for batch in batches:
            if len(batch.states):
                self._add(batch)

    @property
    def mistakes(self) -> int:
        return self.counts.total()

    @property
    def by_move(self) -> dict[int, int]:
        return dict(sorted(self._by("move_number").items()))

    @property
    def by_seat(self) -> dict[str, int]:
        return dict.fromkeys(SEATS, 0) | self._by("seat")

    @property
    def by_cost(self) -> dict[str, int]:
        return dict.fromkeys(COSTS[:-1], 0) | self._by("cost")

    @property
    def by_kind(self) -> dict[str, int]:
        return dict.fromkeys(KINDS[:-1], 0) | self._by("kind")

    @property
    def reachable(self) -> int | None:
        """How many of the mistakes an opponent can steer the agent into."""
        return self._by("reachable")[True] if self.knows_reach else None

    @cached_property
    def costliest(self) -> list[Mistake]:
        """Up to LISTED mistakes: the reachable ones first, then by cost, then the earliest."""
        if not (kept := self._costliest):
            return []
        first, values = self.game.first_label, kept.scores.sign().where(kept.scores.isfinite(), -2)
        columns = kept.moves, values == values.amax(1, keepdim=True), _codes(self.game, kept)
        return [
            Mistake(
                self.game,
                state,
                None if move == FORFEIT else first + move,
                [label for label, is_right in enumerate(right, first) if is_right],
                *self._category(*codes),
            )
            for state, move, right, codes in zip(
                kept.states[:, None], *map(Tensor.tolist, columns), strict=True
            )
        ]

    def examples(self, count: int) -> list[Mistake]:
        """The costliest mistakes, leaving out each position's rotations and mirror images."""

        def distinct() -> Iterator[Mistake]:
            seen = set()
            for mistake in self.costliest:
                if (key := self.game.canonical(mistake.state)[0].numpy().tobytes()) not in seen:
                    seen.add(key)
                    yield mistake

        return [*islice(distinct(), count)]

    def chart(self) -> str:
        """An SVG with a bar for each move number, split by cost."""
        bars = {number: Counter[str]() for number in range(1, max(self.by_move, default=0) + 1)}
        for category, count in self.counts.items():
            bars[category.move_number][category.cost] += count
        return drawing.bar_chart(bars, [cost for cost in COSTS if cost in self.by_cost])

    def __str__(self) -> str:
        if not self.mistakes:
            return f"It makes no mistake{self.scope}."
        commonest = self._by("move_number").most_common()
        moves = [f"{count:,} at move {n}" for n, count in sorted(commonest[:MOVES_PRINTED])]
        if others := sum(count for _, count in commonest[MOVES_PRINTED:]):
            moves.append(f"{others:,} at others")
        rows = {
            "when": moves,
            "seat": [f"{count:,} as {seat}" for seat, count in self.by_seat.items()],
            "cost": [f"{count:,} {cost}" for cost, count in self.by_cost.items()],
            "kind": [f"{count:,} {kind}" for kind, count in self.by_kind.items()],
        }
        if self.reachable is not None:
            rows["reachable"] = [f"an opponent can steer it into {self.reachable:,} of them"]
        worst = self.costliest[0]
        is_outdone = any(self.by_cost[cost] for cost in COSTS[: COSTS.index(worst.cost)])
        rows["costliest"] = [f"of those, {worst}" if is_outdone else str(worst)]
        return "\n".join(
            [f"Where it goes wrong{self.scope}", *(_row(*row) for row in rows.items())]
        )

    __repr__ = __str__

    def _repr_html_(self) -> str:
        pictures = [picture for mistake in self.examples(3) for picture in mistake.pictures()]
        return drawing.side_by_side(self.chart(), pictures) if pictures else f"<p>{self}</p>"

    def _add(self, batch: Mistakes) -> None:
        codes, counts = _codes(self.game, batch).unique(dim=0, return_counts=True)
        for row, count in zip(codes.tolist(), counts.tolist(), strict=True):
            self.counts[self._category(*row)] += count
        both = self._costliest.joined(batch) if self._costliest else batch
        rank = (~both.reachable * len(COSTS) + _costs(both)) * (1 + both.move_numbers.max())
        self._costliest = both.select((rank + both.move_numbers).argsort(stable=True)[:LISTED])

    def _category(self, move_number: int, sign: int, cost: int, kind: int, reach: int) -> Category:
        reachable = bool(reach) if self.knows_reach else None
        return Category(move_number, seat_name(sign), COSTS[cost], KINDS[kind], reachable)

    def _by(self, name: str) -> Counter:  # type: ignore[type-arg]  # Its keys are that field's.
        totals = Counter[object]()
        for category, count in self.counts.items():
            totals[getattr(category, name)] += count
        return totals


def _row(heading: str, items: list[str]) -> str:
    """A heading and a list, wrapped only between items unless there is just one."""
    glue = "\N{NO-BREAK SPACE}" if len(items) > 1 else " "
    text, margin = ", ".join(item.replace(" ", glue) for item in items), f"  {heading:<14}"
    wrapped = fill(text, WIDTH, initial_indent=margin, subsequent_indent=" " * len(margin))
    return wrapped.replace(glue, " ")


def _codes(game: Game, batch: Mistakes) -> Tensor:
    """[mistakes, 5]: the fields of each one's `Category`, as integers."""
    players = game.player(batch.states).long()
    columns = batch.move_numbers, players, _costs(batch), _kinds(game, batch), batch.reachable
    return torch.stack(columns, 1)


def _costs(batch: Mistakes) -> Tensor:
    """[mistakes]: an index into COSTS."""
    offered = batch.scores.amax(1).sign().long()
    taken = batch.scores.gather(1, batch.moves.clamp(min=0)[:, None])[:, 0]
    keeps_a_draw = (taken == 0) & (batch.moves != FORFEIT)
    costs = torch.full_like(offered, COSTS.index("already lost"))
    costs[offered == 0] = COSTS.index("draw to loss")
    costs[offered > 0] = COSTS.index("win to loss")
    costs[keeps_a_draw] = COSTS.index("win to draw")
    return costs


def _kinds(game: Game, batch: Mistakes) -> Tensor:
    """[mistakes]: an index into KINDS. A block is missed if the opponent can then win at once."""
    kinds = torch.full_like(batch.moves, KINDS.index("fault"))
    if not (moved := batch.moves != FORFEIT).any():
        return kinds
    before = batch.states[moved]
    mover, after = game.player(before), game.step(before.clone(), batch.moves[moved])
    found = torch.full((len(before),), KINDS.index("deeper"))
    found[_can_win_at_once(game, after, -mover)] = KINDS.index("missed block")
    found[_can_win_at_once(game, before, mover)] = KINDS.index("missed win")
    return kinds.masked_scatter(moved, found)


def _can_win_at_once(game: Game, state: State, signs: Tensor) -> Tensor:
    """[batch]: whether the player `signs` is to move, and has a move that wins the game."""
    rows, moves = (game.legal_moves(state) & (game.player(state) == signs)[:, None]).nonzero().T
    can_win = torch.zeros(len(state), dtype=torch.bool)
    if len(rows):  # A game's rules need not accept an empty batch.
        can_win[rows[game.outcome(game.step(state[rows], moves)) == signs[rows]]] = True
    return can_win

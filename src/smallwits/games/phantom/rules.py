"""A game of stones in which neither player sees the other's. It has up to nine cells.

A player tries a cell. If the other holds it, the player learns that and tries again.
"""

from abc import abstractmethod
from functools import cached_property

import torch
from torch import Tensor

from smallwits.core.errors import UserError
from smallwits.core.game import Game, State
from smallwits.core.traits import Traits
from smallwits.data.observation_text import read_observation
from smallwits.games.stones import StoneGame

STONES, TRIED, ORDER, OTHERS_STONES, OTHERS_TRIED, OTHERS_ORDER, MOVER = range(7)
"""The columns of a state, the mover's first. Stones and tried cells are bit masks."""
TRY_BITS, TRY_MASK = 4, 15
"""An order packs the cells that were tried, each plus 1, with the first in the lowest bits."""
NONE = -1


class PhantomGame(Game):
    traits = Traits(hidden=True)

    def __init__(self, board: StoneGame) -> None:
        """`board` is the ordinary game, which says who has won."""
        self.board = board

    @abstractmethod
    def marks(self, view: Tensor) -> Tensor:
        """The board's part of OpenSpiel's tensor, from the [batch, cells] that the mover knows."""

    @property
    def num_moves(self) -> int:  # type: ignore[override]
        return self.board.num_moves

    @property
    def max_length(self) -> int:  # type: ignore[override]
        return 2 * self.num_moves - 1

    @property
    def move_grid(self) -> tuple[int, int]:
        return self.board.move_grid

    def initial(self, batch: int, device: torch.device | str) -> State:
        return torch.tensor([0, 0, 0, 0, 0, 0, 1], device=device).repeat(batch, 1)

    def player(self, state: State) -> Tensor:
        return state[:, MOVER]

    def legal_moves(self, state: State) -> Tensor:
        untried = (self._full ^ state[:, TRIED]) * ~self.finished(state)
        return self._cells_in(untried).bool()

    def step(self, state: State, move: Tensor) -> State:
        stones, tried, order, *others, mover = state.unbind(1)
        cell = 1 << move
        tries = tried | cell, order | move + 1 << TRY_BITS * self._cells_in(tried).sum(1)
        blocked = torch.stack([stones, *tries, *others, mover], dim=1)
        placed = torch.stack([*others, stones | cell, *tries, -mover], dim=1)
        return blocked.where((state[:, OTHERS_STONES] & cell).bool()[:, None], placed)

    def outcome(self, state: State) -> Tensor:
        # Only the latest stone can have ended the game, and it is not the mover's.
        latest = 2 * state[:, OTHERS_STONES] + (state[:, MOVER] > 0)
        return self._outcomes.to(state.device).index_select(0, latest)

    def finished(self, state: State) -> Tensor:
        is_full = state[:, STONES] | state[:, OTHERS_STONES] == self._full
        return is_full | self.outcome(state).bool()

    def observe(self, state: State) -> Tensor:
        """The mover's tries in order: the cell, plus the number of cells if it was taken."""
        tries = self._tries(state)
        was_taken = self._cells_in(state[:, OTHERS_STONES]).gather(1, tries.clamp(0))
        return (tries + self.num_moves * was_taken).where(tries != NONE, NONE)

    def cells(self, state: State) -> Tensor:
        """OpenSpiel's information state tensor: the known board, and then each try, one-hot."""
        places = self._tries(state).flatten() + 1
        tries = self._one_hot.to(state.device).index_select(0, places).view(-1, self.num_moves**2)
        return torch.cat([self.marks(self._view(state)).flatten(1).float(), tries], dim=1)

    def parse(self, text: str) -> State:
        """Reads an observation. The stones that it does not show are put anywhere that fits."""
        if typed := read_observation(text):
            for player in typed.players:
                if len(states := self._fitting(player, typed.numbers)):
                    return states[:1]
        raise UserError(
            f"{text!r:.80} is not a position with a move to make; give the mover's tries, plus"
            f" {self.num_moves} for a taken cell, as in position=[O,13,0]"
        )

    def render(self, state: State) -> str:
        *_, latest = NONE, *(it for it in self.observe(state)[0].tolist() if it != NONE)
        taken = [f"Cell {latest - self.num_moves} was taken."] if latest >= self.num_moves else []
        return "\n".join([self.board.render(self._view(state)), *taken])

    def render_line(self, state: State) -> str:
        tries = (str(it) for it in self.observe(state)[0].tolist() if it != NONE)
        return f"[{','.join(['X' if self.player(state) > 0 else 'O', *tries])}]"

    def free_moves(self, state: State) -> tuple[Tensor, Tensor]:
        """The rows and the moves that would place a stone."""
        free = self.legal_moves(state) & ~self._cells_in(state[:, OTHERS_STONES]).bool()
        return free.nonzero(as_tuple=True)  # type: ignore[return-value]

    def forget_walk(self) -> None:
        for name in ("_bits", "_outcomes", "_one_hot"):
            vars(self).pop(name, None)

    def _fitting(self, player: int, observation: list[int]) -> State:
        """The unfinished states with this observation in which the other has never failed."""
        state = self.initial(1, "cpu")
        state = state if player > 0 else self._after_any_stone(state)
        for seen in (it for it in observation if it != NONE):
            is_taken, cell = divmod(seen, self.num_moves)
            fits = (state[:, OTHERS_STONES] >> cell & 1) == is_taken
            state = state[fits & self.legal_moves(state)[:, cell]]
            state = self.step(state, torch.full((len(state),), cell))
            state = state if is_taken else self._after_any_stone(state)
        return state[~self.finished(state)]

    def _after_any_stone(self, state: State) -> State:
        rows, moves = self.free_moves(state)
        return self.step(state[rows], moves)

    def _tries(self, state: State) -> Tensor:
        """[batch, cells]: the cells that the mover has tried, in order, and then NONE."""
        shifts = TRY_BITS * torch.arange(self.num_moves, device=state.device)
        return (state[:, ORDER, None] >> shifts & TRY_MASK) - 1

    def _view(self, state: State) -> Tensor:
        """[batch, cells]: the stones that the mover knows of, +1 for X's and -1 for O's."""
        own, tried = self._cells_in(state[:, STONES]), self._cells_in(state[:, TRIED])
        return (2 * own - tried) * state[:, MOVER, None].to(own.dtype)

    def _cells_in(self, masks: Tensor) -> Tensor:
        return self._bits.to(masks.device).index_select(0, masks)

    @property
    def _full(self) -> int:
        return (1 << self.num_moves) - 1

    @cached_property
    def _bits(self) -> Tensor:
        masks, cells = torch.arange(self._full + 1), torch.arange(self.num_moves)
        return (masks[:, None] >> cells & 1).to(torch.int8)

    @cached_property
    def _outcomes(self) -> Tensor:
        """For each set of stones, the outcome if they are X's, and then if they are O's."""
        return torch.stack([self.board.outcome(sign * self._bits) for sign in (1, -1)], 1).flatten()

    @cached_property
    def _one_hot(self) -> Tensor:
        return torch.eye(self.num_moves + 1)[:, 1:].contiguous()

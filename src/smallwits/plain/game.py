"""`BatchedGame`: a `PlainGame` as a `Game`. If it is small, its rules are look-ups in one walk."""

from functools import cached_property
from textwrap import fill
from typing import TypeVar

import torch
from torch import Tensor

from smallwits.core.errors import UserError
from smallwits.core.game import Game, Rules, State, as_text, information_states, legal_labels
from smallwits.core.plain_game import PlainGame
from smallwits.core.traits import LONGEST, Traits
from smallwits.data.observation_text import read_observation
from smallwits.plain.cells import CellCode
from smallwits.plain.looked_up import LookedUp
from smallwits.plain.rules import AnyMove, RowByRow
from smallwits.solvers.extensive.graph import GameGraph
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
        self.plain, self.direct = plain, RowByRow(plain)

    @property
    def as_written(self) -> PlainGame:
        return self.plain

    @property
    def uncached_rules(self) -> RowByRow:
        return self.direct

    def forget_walk(self) -> None:
        self.direct = RowByRow(self.plain)
        for name in ("graph", "rules", "traits", "stake", "max_length"):
            vars(self).pop(name, None)

    @cached_property
    def graph(self) -> GameGraph | None:
        return graph_if_any(self)

    @cached_property
    def rules(self) -> Rules:
        return LookedUp(self.graph) if self.graph else AnyMove(self.plain, self.traits)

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
        return self.direct.num_moves

    @property
    def board_shape(self) -> tuple[int, int]:  # type: ignore[override]
        return 1, len(self._code.places)

    def initial(self, batch: int, device: torch.device | str) -> State:
        return self.rules.initial(1, "cpu").repeat(batch, 1).to(device)

    def player(self, state: State) -> Tensor:
        return self.rules.player(state.cpu()).to(state.device)

    def legal_moves(self, state: State) -> Tensor:
        return self.rules.legal_moves(state.cpu()).to(state.device)

    def step(self, state: State, move: Tensor) -> State:
        return self.rules.step(state.cpu(), move.cpu().long()).to(state.device)

    def successors(self, state: State) -> State:
        after = state.cpu()[:, None].repeat(1, self.num_moves, 1)
        rows, moves = self.legal_moves(state.cpu()).nonzero().T
        after[rows, moves] = self.rules.step(after[rows, moves], moves)
        return after.to(state.device)

    def outcome(self, state: State) -> Tensor:
        return self.rules.outcome(state.cpu()).float().to(state.device)

    def chance(self, state: State) -> tuple[Tensor, Tensor]:
        outcomes, chances = self.rules.chance(state.cpu())
        return outcomes.to(state.device), chances.float().to(state.device)

    def observe(self, state: State) -> Tensor:
        return self.rules.observe(state.cpu()).to(state.device)

    def cells(self, state: State) -> Tensor:
        """They show the observation if something is hidden, and are then 0 where nobody decides."""
        if not self.traits.hidden:
            return self._code.cells(state.cpu()).to(state.device)
        cells = torch.zeros(len(state), self.board_shape[1])
        decides = self.legal_moves(state).any(1)
        if decides.any():
            cells[decides.cpu()] = self._code.cells(information_states(self, state[decides]).cpu())
        return cells.to(state.device)

    def parse(self, text: str) -> State:
        """Reads an observation. A leading X or O says whose it is, if either player can have it."""
        if not (typed := read_observation(text := as_text(text).strip())):
            raise self._unknown(text)
        graph, found, numbers = self.graph, survey_of(self), typed.numbers
        if not (graph or found.traits.hidden) and len(numbers) == found.states.shape[1]:
            return torch.tensor([numbers])
        known = graph.information.states if graph else information_states(self, found.decisions)
        for player in typed.players:
            wanted = torch.tensor([player, *numbers])
            if known.shape[1] == len(wanted) and (is_it := (known == wanted).all(1)).any():
                row = is_it.nonzero()[0]
                return graph.states(graph.examples[row.numpy()]) if graph else found.decisions[row]
        raise self._unknown(text)

    def render(self, state: State) -> str:
        if self.legal_moves(state).any():
            return self.direct.render(tuple(self.observe(state)[0].tolist()))
        # There is no observation here, so only a game whose observations are its states can tell.
        row = tuple(state[0].tolist())
        if not survey_of(self).traits.hidden:
            return self.direct.render(row)
        return "(hidden)" if self.traits.hidden else PlainGame.render(self.plain, row)

    def render_line(self, state: State) -> str:
        seen = self.observe(state) if self.legal_moves(state).any() else state
        return f"({', '.join(map(str, seen[0].tolist()))})"

    def render_moves(self, state: State) -> str:
        named = (f"{m}={self.move_name(state, m)}".rstrip("=") for m in legal_labels(self, state))
        return fill(" ".join(named), MOVES_WIDTH, break_on_hyphens=False)

    def move_name(self, state: State, move: int) -> str:
        return self.plain.move_names[move] if self.plain.move_names else ""

    @cached_property
    def _code(self) -> CellCode:
        """It is never made again, since a network has been trained on it."""
        if self.graph:
            index = self.graph.information if self.traits.hidden else self.graph.index
            return CellCode.covering(index.states)
        found = survey_of(self)
        rows = information_states(self, found.decisions) if self.traits.hidden else found.states
        return CellCode.covering(rows, is_sample=True)

    def _unknown(self, text: str) -> UserError:
        example = self.render_line(survey_of(self).decisions[-1:]).strip("()").replace(" ", "")
        return UserError(
            f"{text!r:.80} is not a known position;"
            f" give the mover's observation, as in position=[{example}]"
        )

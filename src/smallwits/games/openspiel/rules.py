"""Wraps an OpenSpiel game as a `Game`.

X is the player who moves first, and moves keep OpenSpiel's numbers.
"""

import re
from functools import cached_property, lru_cache
from math import isqrt
from textwrap import fill
from typing import Any

import torch
from torch import Tensor

from smallwits.core.errors import UserError
from smallwits.core.game import Game, State, as_text
from smallwits.games.openspiel.loading import load, stake_of, tensor_size, traits_of
from smallwits.games.openspiel.positions import MoveLists, Representation, longest_game
from smallwits.games.openspiel.walk import positions_of

COLOUR = re.compile(r"\x1b\[[\d;]*m")
MOVES_WIDTH = 40


class OpenSpielGame(Game):
    def __init__(self, name: str = "nim") -> None:
        game = load("".join(name.split()))
        # OpenSpiel's own spelling sorts the settings, so equal games get equal names.
        self.name = str(game).removesuffix("()")
        self.num_moves = game.num_distinct_actions()
        self.max_length = longest_game(game)
        self.board_shape = 1, tensor_size(game) + 1
        self.traits, self.stake = traits_of(game), stake_of(game)

    @cached_property
    def positions(self) -> Representation:
        return _positions(self.name)

    @property
    def large(self) -> bool:  # type: ignore[override]
        return isinstance(self.positions, MoveLists)

    @property
    def move_grid(self) -> tuple[int, int]:
        columns = isqrt(self.num_moves - 1) + 1
        return -(-self.num_moves // columns), columns

    def initial(self, batch: int, device: torch.device | str) -> State:
        return self.positions.initial(batch).to(device)

    def player(self, state: State) -> Tensor:
        return self._fact("player", state)

    def legal_moves(self, state: State) -> Tensor:
        return self._fact("legal", state)

    def step(self, state: State, move: Tensor) -> State:
        return self.positions.step(state.cpu(), move.cpu()).to(state.device)

    def outcome(self, state: State) -> Tensor:
        return self._fact("outcome", state).float()

    def chance(self, state: State) -> tuple[Tensor, Tensor]:
        assert isinstance(self.positions, MoveLists)
        outcomes, chances = self.positions.chance(state.cpu())
        return outcomes.to(state.device), chances.to(state.device)

    def observe(self, state: State) -> Tensor:
        return self._fact("key", state) if self.traits.hidden else state

    def cells(self, state: State) -> Tensor:
        """OpenSpiel's tensor for X, or with hidden information for the mover; then the mover."""
        return self._fact("cells", state)

    def canonical(self, state: State) -> tuple[State, Tensor]:
        return state, torch.arange(self.num_moves, device=state.device).expand(len(state), -1)

    def parse(self, text: str) -> State:
        text, state = as_text(text), self.initial(1, "cpu")
        is_numbers = re.fullmatch(r"[\d\s,;\[\]]*", text)
        for word in re.findall(r"\d+", text) if is_numbers else re.split(r",?\s+", text.strip()):
            names = self._move_names(state)
            if not (found := [m for m in names if word == (str(m) if is_numbers else names[m])]):
                raise UserError(
                    f"{word:.20} is not legal in {text!r:.80}; give the moves so far, by"
                    f" OpenSpiel's numbers or names (there: {_listed(names) or 'none':.80})"
                )
            state = self.step(state, torch.tensor(found[:1]))
        return state

    def render(self, state: State) -> str:
        theirs = self._openspiel_state(state)
        if self.traits.hidden:
            theirs = self.positions.seen_in(theirs) if self.legal_moves(state).any() else "(hidden)"
        lines = COLOUR.sub("", str(theirs)).strip("\n").splitlines()
        return "\n".join(line.rstrip() for line in lines)

    def move_name(self, state: State, move: int) -> str:
        return self._move_names(state)[move]

    def render_moves(self, state: State) -> str:
        return fill(_listed(self._move_names(state)), MOVES_WIDTH, break_on_hyphens=False)

    def render_line(self, state: State) -> str:
        if self.traits.hidden:
            return " / ".join(self.render(state).splitlines())
        return f"the position after the moves {self.positions.line_to(state[0].cpu().numpy())}"

    def _fact(self, name: str, state: State) -> Tensor:
        return self.positions.fact(name, state.cpu()).to(state.device)

    def _openspiel_state(self, state: State) -> Any:
        return self.positions.after(self.positions.line_to(state[0].cpu().numpy()))

    def _move_names(self, state: State) -> dict[int, str]:
        theirs = self._openspiel_state(state)
        moves = [] if self.finished(state) else theirs.legal_actions()
        return {move: "".join(theirs.action_to_string(move).split()) for move in moves}


def _listed(names: dict[int, str]) -> str:
    return " ".join(f"{move}={name}" for move, name in names.items())


@lru_cache(maxsize=4)
def _positions(name: str) -> Representation:
    return positions_of(load(name))

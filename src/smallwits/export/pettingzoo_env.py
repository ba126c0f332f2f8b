"""Wraps any board game as a PettingZoo environment that behaves like PettingZoo's classic games."""

from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv
from pettingzoo.utils import wrappers

from smallwits.core.errors import UserError
from smallwits.core.game import Game, boards, title
from smallwits.outside.pettingzoo import observation

SIGNS = {"player_0": 1, "player_1": -1}
AGENTS = {sign: agent for agent, sign in SIGNS.items()}
RENDER_MODES = ["ansi", "human"]


def environment(game: Game, render_mode: str | None) -> Any:
    if render_mode not in (None, *RENDER_MODES):
        raise UserError(f"there is no render_mode {render_mode!r}; choose ansi or human")
    env = wrappers.TerminateIllegalWrapper(GameEnv(game, render_mode), illegal_reward=-1)
    return wrappers.OrderEnforcingWrapper(wrappers.AssertOutOfBoundsWrapper(env))


class GameEnv(AECEnv):  # type: ignore[misc]
    def __init__(self, game: Game, render_mode: str | None) -> None:
        super().__init__()
        self.game, self.render_mode, self.possible_agents = game, render_mode, list(SIGNS)
        self.metadata = {"name": title(game), "render_modes": RENDER_MODES}
        self.reset()
        self._moves_fill_cells = self._empty_cells() == self._legal_moves()
        shapes = {name: part.shape for name, part in self.observe(self.agent_selection).items()}
        self.action_spaces = {agent: spaces.Discrete(game.num_moves) for agent in SIGNS}
        self.observation_spaces = {
            agent: spaces.Dict({k: spaces.Box(0, 1, shape, np.int8) for k, shape in shapes.items()})
            for agent in SIGNS
        }

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: object = None) -> None:
        self.position = self.game.initial(1, "cpu")
        self.agent_selection = AGENTS[int(self.game.player(self.position))]
        self.agents = list(SIGNS)
        self.rewards, self._cumulative_rewards = dict.fromkeys(SIGNS, 0), dict.fromkeys(SIGNS, 0)
        self.terminations = dict.fromkeys(SIGNS, False)
        self.truncations = dict.fromkeys(SIGNS, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in SIGNS}

    def observe(self, agent: str) -> dict[str, NDArray[np.int8]]:
        # In PettingZoo's own games, the action mask still shows the empty cells after the game
        # ends.
        moves = self._legal_moves() or (self._empty_cells() if self._moves_fill_cells else [])
        board, offered = boards(self.game, self.position)[0].numpy(), agent == self.agent_selection
        return observation(board, SIGNS[agent], moves if offered else [], self.game.num_moves)

    def step(self, action: int | None) -> None:
        if self.terminations[self.agent_selection] or self.truncations[self.agent_selection]:
            self._was_dead_step(action)
            return
        assert action is not None
        self.position = self.game.step(self.position, torch.tensor([int(action)]))
        self.agent_selection = AGENTS[int(self.game.player(self.position))]
        if self.game.finished(self.position):
            outcome = int(self.game.outcome(self.position))
            self.rewards = {agent: sign * outcome for agent, sign in SIGNS.items()}
            self.terminations = dict.fromkeys(SIGNS, True)
            self._accumulate_rewards()
        if self.render_mode == "human":
            self.render()

    def render(self) -> str | None:
        text = self.game.render(self.position)
        if self.render_mode != "human":
            return text
        print(f"{text}\n")
        return None

    def close(self) -> None:
        """There is nothing to release."""

    def _legal_moves(self) -> list[int]:
        return self.game.legal_moves(self.position)[0].nonzero()[:, 0].tolist()

    def _empty_cells(self) -> list[int]:
        cells = self.game.cells(self.position)[0, : self.game.num_moves]
        return (cells == 0).nonzero()[:, 0].tolist()

"""One Connect Four policy, written once per interface. It is asymmetric, so a flip would show."""

import json
import sys

import numpy as np

ROWS, COLUMNS = 3, 4
WEIGHTS = np.random.default_rng(0).integers(-9, 10, (ROWS * COLUMNS, COLUMNS)).astype(np.float32)
BIAS = np.arange(COLUMNS, dtype=np.float32) / 8  # So that no two columns tie.


def column(mine):
    """The policy's column, from 0. `mine` is +1 at the mover's stones and -1 at the other's."""
    mine = np.reshape(mine, (ROWS, COLUMNS))
    return int(np.where(mine[0] == 0, mine.ravel() @ WEIGHTS + BIAS, -np.inf).argmax())


def function(position):
    return 1 + column(position.board * position.player)


def zoo(observation, action_mask):
    assert (action_mask == (observation[0].sum(1) == 0)).all()
    return np.int64(column(observation[..., 0] - observation[..., 1]))


def zoo_with_a_dict(seen):
    return zoo(seen["observation"], seen["action_mask"])


class SpielPolicy:
    def action_probabilities(self, state, player_id=None):
        marks = [".xo".index(mark) for mark in str(state) if mark != "\n"]
        mine = np.array([0, 1, -1])[marks] * (1 - 2 * state.current_player())
        return {column(mine): 1.0}


spiel = SpielPolicy()


def kaggle(observation, configuration):
    signs = {0: 0, observation.mark: 1, 3 - observation.mark: -1}
    return column([signs[cell] for cell in observation["board"]])


if __name__ == "__main__":
    for asked in map(json.loads, sys.stdin):
        print(1 + column(np.array(asked["board"]) * asked["player"]), flush=True)

"""Connect Four's record."""

from dataclasses import replace
from functools import cache

from smallwits.agents.baselines import MinimaxAgent, RandomAgent
from smallwits.core.spec import Asset
from smallwits.games import default
from smallwits.games.connect4 import shipped
from smallwits.games.connect4.rules import ConnectFour
from smallwits.games.connect4.solver import ConnectFourSolver
from smallwits.training.loading import load_agent

_shared_solver = cache(ConnectFourSolver)  # It remembers what it has proved.

SPEC = replace(
    default.SPEC,
    game_class=ConnectFour,
    agents={
        "random": RandomAgent,
        "minimax": MinimaxAgent,
        "connect4_pretrained": lambda game: load_agent(shipped.PRETRAINED, game),
    },
    default_agents=dict.fromkeys(("evaluate", "analyze", "play"), "connect4_pretrained"),
    solver=lambda game: _shared_solver(),
    solved_positions=shipped.POSITIONS,
    assets={
        "connect4_positions": Asset(shipped.FOLDER, shipped.write_positions),
        "connect4_pretrained": Asset(shipped.FOLDER, shipped.write_pretrained),
    },
)

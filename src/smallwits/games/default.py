"""The default `GameSpec` for a board game.

A user's game gets it unchanged, and the built-in games override parts of it.
"""

from dataclasses import replace

from smallwits.agents.baselines import BASELINES, quick_minimax
from smallwits.cli.terminal import commands
from smallwits.core.game import Game
from smallwits.core.spec import Commands, GameSpec
from smallwits.evaluation.contract import training_warning
from smallwits.evaluation.match import play_match
from smallwits.games import extensive
from smallwits.games.squares import plain_diagram
from smallwits.outside import pettingzoo
from smallwits.solvers.size import Size, size_of
from smallwits.solvers.tables import TableSolver

INTERFACES = {"pettingzoo": pettingzoo.adapted}
LABELS = {
    "random": "Easy: moves at random",
    "minimax": "Careful: looks ahead",
    "mcts": "Tricky: imagines many games",
    "perfect": "Perfect: never makes a mistake",
}

SPEC = GameSpec(
    game_class=Game,
    agents=BASELINES,
    agent_labels=LABELS,
    opponent="random",
    match_games=lambda game: 200 if size_of(game) is Size.TOO_LARGE else 10_000,
    match=play_match,
    commands=Commands(
        commands.evaluate, commands.analyze, commands.play, commands.league, commands.prove
    ),
    interfaces=INTERFACES,
    solver=TableSolver,
    warning=training_warning,
    diagram=plain_diagram,
    if_extensive=extensive.SPEC,
    unfit=lambda game: ["perfect"] if size_of(game) is Size.TOO_LARGE else [],
)

LADDER = replace(
    SPEC,
    agents=BASELINES | {"minimax": quick_minimax},
    default_agent=lambda game, command: "minimax" if size_of(game) is Size.TOO_LARGE else "perfect",
)
"""The base spec for built-in games that come in many sizes and have no pretrained agent."""

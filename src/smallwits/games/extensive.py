"""The default `GameSpec` for a game with chance, hidden information or real pay-offs."""

from dataclasses import replace

import torch

from smallwits.agents.baselines import RandomAgent
from smallwits.agents.information import equilibrium_agent
from smallwits.cli.terminal import extensive as commands
from smallwits.core.game import Game
from smallwits.core.spec import Commands, GameSpec
from smallwits.evaluation.extensive.match import play_match
from smallwits.outside.function import Position
from smallwits.solvers.extensive.walk import graph_if_any
from smallwits.solvers.limits import NoTableError

SHORT_GAME = 50


def line_to(game: Game, position: Position) -> list[int]:
    """For OpenSpiel's agents: moves, chance's too, that lead to the position."""
    if not (graph := graph_if_any(game)):
        raise NoTableError("this game is too large for that agent; use game=openspiel")
    node = int(graph.index.nodes(torch.from_numpy(position.state)[None]))
    return graph.edges.moves[graph.path_to(node)].tolist()


SPEC = GameSpec(
    game_class=Game,
    agents={"random": RandomAgent, "perfect": equilibrium_agent},
    default_agent=lambda game, command: "perfect" if graph_if_any(game) else "random",
    opponent="random",
    match_games=lambda game: 10_000 if game.max_length <= SHORT_GAME else 1000,
    match=play_match,
    commands=Commands(commands.evaluate, commands.analyze, commands.play, commands.league),
)

LARGE = replace(SPEC, agents={"random": RandomAgent}, default_agent=lambda game, command: "random")
"""The base for a game with a `LargeForm`. An equilibrium takes minutes, so none is built in."""

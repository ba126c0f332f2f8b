"""The `GameSpec` of cribbage: its agents, commands, assets and web routes."""

from typing import TYPE_CHECKING

from smallwits.core.spec import Asset, Commands, GameSpec
from smallwits.cribbage.builtin import BUILT_IN
from smallwits.cribbage.expert.book import ASSETS
from smallwits.cribbage.expert.build import rebuild_books
from smallwits.cribbage.matches import match
from smallwits.cribbage.play import commands
from smallwits.cribbage.policies.policy import Cribbage
from smallwits.cribbage.referee import league

if TYPE_CHECKING:
    from fastapi import APIRouter

    from smallwits.web.catalogue import Catalogue


def _routes(catalogue: "Catalogue") -> "APIRouter":
    # Imported here because FastAPI is an optional dependency.
    from smallwits.cribbage.play.routes import router

    return router(catalogue)


SPEC = GameSpec(
    game_class=Cribbage,
    agents=BUILT_IN,
    agent_labels={
        "random": "Easy: plays at random",
        "greedy": "Greedy: takes the points in sight",
        "heuristic": "Careful: thinks of your reply",
        "expert": "Expert: plays to win the game",
        "expert_vs_greedy": "Expert that expects you to be greedy",
    },
    default_agent=lambda game, command: "expert" if command in ("analyze", "play") else "heuristic",
    ignores_runs=("play",),
    opponent="greedy",
    match_games=lambda game: 10_000,
    match=match,
    commands=Commands(commands.evaluate, commands.analyze, commands.play, league),
    assets={"cribbage_books": Asset(ASSETS, lambda folder, agent: rebuild_books(folder))},
    boards={"Cribbage": {}},
    routes=_routes,
)

"""Cribbage. Games stay on the server, since the page may not know the hidden cards."""

import threading
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException
from pydantic import Field

from smallwits.core.errors import UserError
from smallwits.cribbage.play.advice import hint, rank_choices, review
from smallwits.cribbage.play.table import WebGame
from smallwits.cribbage.policies.throws import rank_throws
from smallwits.cribbage.rules.cards import DECK, card_name
from smallwits.web.catalogue import Catalogue
from smallwits.web.guard import Body

MAX_GAMES = 1000
"""Past this, the game that has been left alone longest is forgotten."""
Cards = Annotated[list[str], Field(max_length=6)]


class Opponent(Body):
    agent: str = "built-in:expert"


class Hand(Body):
    agent: str = "built-in:heuristic"
    hand: Cards
    dealer: bool


class Turn(Body):
    cards: Cards
    """Two to throw, one to play, or none for the next deal."""
    turn: int | None = None
    """The turn that it answers. If that has been taken, it is ignored, so it can be sent twice."""


def router(catalogue: Catalogue) -> APIRouter:
    routes, games, lock = APIRouter(), dict[str, WebGame](), threading.Lock()

    def find(game_id: str) -> WebGame:
        if game_id not in games:
            raise HTTPException(
                404, "the server was restarted, or has forgotten that game; start a new one"
            )
        games[game_id] = games.pop(game_id)  # Now the most recent.
        return games[game_id]

    @routes.get("/deck")
    def deck() -> list[str]:
        return [card_name(card) for card in range(DECK)]

    @routes.post("/throws")
    def throws(body: Hand) -> list[dict[str, Any]]:
        agent = catalogue.agent(body.agent, "cribbage")
        return [throw._asdict() for throw in rank_throws(body.hand, body.dealer, agent)]

    @routes.post("/games")
    def start(body: Opponent) -> dict[str, Any]:
        game = WebGame(catalogue.agent(body.agent, "cribbage"), body.agent)
        with lock:
            games[game.id] = game
            if len(games) > MAX_GAMES:
                del games[next(iter(games))]
            return game.shown()

    @routes.get("/games/{game_id}")
    def look(game_id: str) -> dict[str, Any]:
        with lock:
            return find(game_id).shown()

    @routes.post("/games/{game_id}")
    def act(game_id: str, body: Turn) -> dict[str, Any]:
        with lock:
            game = find(game_id)
            if body.turn in (None, game.turns):
                game.take_turn(body.cards)
            return game.shown()

    @routes.get("/games/{game_id}/hint")
    def advise(game_id: str) -> dict[str, Any]:
        with lock:
            session = find(game_id).session
            if not session.in_deal:
                raise UserError("there is nothing to decide now")
            view = session.view()
        ranked = rank_choices(view.seen)
        return {"hint": hint(view.seen, ranked[0]), "choices": [it._asdict() for it in ranked]}

    @routes.get("/games/{game_id}/review")
    def look_back(game_id: str) -> dict[str, list[str]]:
        with lock:
            game = find(game_id)
            decisions = list(game.session.decisions)
        return {"review": review(decisions, game.seat)}

    return routes

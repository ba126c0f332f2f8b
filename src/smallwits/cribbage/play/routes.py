"""The API routes for cribbage.

Games are stored on the server, because the browser must not see the hidden cards.
"""

import threading
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException
from pydantic import Field

from smallwits.core.errors import UserError
from smallwits.cribbage.play.advice import rank_choices, review
from smallwits.cribbage.play.web_game import WebGame
from smallwits.cribbage.policies.throws import rank_throws
from smallwits.cribbage.rules.cards import DECK, card_name
from smallwits.cribbage.rules.ranks import ASSUMED, bare_ranks, with_suits
from smallwits.web.catalogue import Catalogue
from smallwits.web.guard import RequestBody

MAX_GAMES = 1000
"""With more games than this, the least recently used one is dropped."""


class NewGameRequest(RequestBody):
    agent: str


class ThrowsRequest(RequestBody):
    hand: str
    dealer: bool


class TurnRequest(RequestBody):
    cards: Annotated[list[str], Field(max_length=6)]
    """Two cards to throw, one card to peg, or none to ask for the next deal."""
    turn: int
    """The number of the turn being played.

    A turn that was already played is ignored, so the page can safely resend a request.
    """


def router(catalogue: Catalogue) -> APIRouter:
    routes, games, lock = APIRouter(), dict[str, WebGame](), threading.Lock()

    def find(game_id: str) -> WebGame:
        if game_id not in games:
            raise HTTPException(
                404, "the server was restarted, or has forgotten that game; start a new one"
            )
        games[game_id] = games.pop(game_id)  # Move it to the end, as the most recently used.
        return games[game_id]

    @routes.get("/deck")
    def deck() -> list[str]:
        return [card_name(card) for card in range(DECK)]

    @routes.post("/throws")
    def throws(body: ThrowsRequest) -> dict[str, Any]:
        expert = catalogue.agent("built-in:expert", "cribbage")
        ranked = rank_throws(with_suits(None, body.hand)[1], body.dealer, expert)
        note = ASSUMED if bare_ranks(body.hand) else ""
        return {"throws": [throw._asdict() for throw in ranked], "note": note}

    @routes.post("/games")
    def start(body: NewGameRequest) -> dict[str, Any]:
        agent = catalogue.agent(body.agent, "cribbage")
        with lock:
            game = WebGame(agent, body.agent)
            games[game.id] = game
            if len(games) > MAX_GAMES:
                del games[next(iter(games))]
            return game.as_json()

    @routes.get("/games/{game_id}")
    def get_game(game_id: str) -> dict[str, Any]:
        with lock:
            return find(game_id).as_json()

    @routes.post("/games/{game_id}")
    def act(game_id: str, body: TurnRequest) -> dict[str, Any]:
        with lock:
            game = find(game_id)
            if body.turn == game.turns:
                try:
                    game.take_turn(body.cards)
                finally:
                    if game.awaits_agent:  # It failed to move, so the game cannot go on.
                        del games[game_id]
            return game.as_json()

    @routes.get("/games/{game_id}/hint")
    def advise(game_id: str) -> dict[str, Any]:
        with lock:
            session = find(game_id).session
            if not session.in_deal:
                raise UserError("there is no choice to give a hint for; wait for the next deal")
            view = session.view()
        choices = [
            {
                "cards": advice.cards,
                "match_points": advice.match_points,
                "win_probability": advice.win_probability,
            }
            for advice in rank_choices(view.seen)
        ]
        return {"choices": choices}

    @routes.get("/games/{game_id}/review")
    def review_game(game_id: str) -> dict[str, Any]:
        with lock:
            game = find(game_id)
            decisions = list(game.session.decisions)
        summary, slips = review(decisions, game.seat)
        rows = [
            {
                "situation": it.situation,
                "made": it.made.cards,
                "best": it.best.cards,
                "cost": it.cost,
            }
            for it in slips
        ]
        return {"review": {"summary": summary, "slips": rows}}

    return routes

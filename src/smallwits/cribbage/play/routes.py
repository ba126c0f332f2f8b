"""Cribbage. Games stay on the server, since the page may not know the hidden cards."""

import secrets
import threading
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException
from pydantic import Field

from smallwits.core.errors import UserError
from smallwits.cribbage.play.advice import hint, review, warm_up
from smallwits.cribbage.play.narration import ending, narrate
from smallwits.cribbage.play.session import Session
from smallwits.cribbage.policies.policy import Policy
from smallwits.cribbage.policies.throws import rank_throws
from smallwits.cribbage.rules.cards import DECK, card_name, size
from smallwits.cribbage.rules.simulate import keys_for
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


class WebGame:
    def __init__(self, agent: Policy) -> None:
        self.id, self.agent, self.seat = secrets.token_urlsafe(16), agent, secrets.randbelow(2)
        self.session = Session(keys_for(secrets.randbits(63)))
        warm_up()
        self.take_turn([])

    def take_turn(self, cards: list[str]) -> None:
        session = self.session
        if session.over:
            raise UserError("the game is over; start a new one")
        if session.in_deal:
            (session.throw if session.throwing else session.peg)(cards)
        elif cards:
            raise UserError("this deal is over; ask for the next one")
        else:
            session.deal()
        while session.in_deal and session.state.turn != self.seat:
            session.ask(self.agent)

    def shown(self) -> dict[str, Any]:
        """Cards come only from the person's own view and from the narration."""
        session, state = self.session, self.session.state
        view = session.view() if session.in_deal else None
        phase = (
            "throw" if session.throwing else "peg" if view else "over" if session.over else "show"
        )
        return {
            "id": self.id,
            "phase": phase,
            "score": int(state.score[self.seat]),
            "agent_score": int(state.score[1 - self.seat]),
            "dealer": bool(state.dealer == self.seat),
            "agent_holds": size(state.hand[1 - self.seat]),
            "hand": view.hand if view else [],
            "legal": view.legal if view else [],
            "cut": None if session.throwing else card_name(state.cut),
            "pile": view.pile if view else [],
            "count": view.count if view else 0,
            "log": narrate(session, self.seat),
            "ending": ending(session, self.seat) if session.over else None,
        }


def router(catalogue: Catalogue) -> APIRouter:
    routes, games, lock = APIRouter(), dict[str, WebGame](), threading.Lock()

    def find(game_id: str) -> WebGame:
        if game_id not in games:
            raise HTTPException(404, "that game is gone; start a new one")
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
        game = WebGame(catalogue.agent(body.agent, "cribbage"))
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
            game.take_turn(body.cards)
            return game.shown()

    @routes.get("/games/{game_id}/hint")
    def advise(game_id: str) -> dict[str, str]:
        with lock:
            session = find(game_id).session
            if not session.in_deal:
                raise UserError("there is nothing to decide now")
            view = session.view()
        return {"hint": hint(view.seen)}

    @routes.get("/games/{game_id}/review")
    def look_back(game_id: str) -> dict[str, list[str]]:
        with lock:
            game = find(game_id)
            decisions = list(game.session.decisions)
        return {"review": review(decisions, game.seat)}

    return routes

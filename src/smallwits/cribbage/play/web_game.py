"""A game of cribbage between a person in the browser and an agent."""

import secrets
from typing import Any

from smallwits.core.errors import UserError
from smallwits.cribbage.play.advice import warm_up
from smallwits.cribbage.play.narration import ending, narrate
from smallwits.cribbage.play.session import Session
from smallwits.cribbage.policies.policy import Policy
from smallwits.cribbage.rules.cards import card_name, names, size
from smallwits.cribbage.rules.events import EventKind
from smallwits.cribbage.rules.pile import unpack
from smallwits.cribbage.rules.scoring import itemised
from smallwits.cribbage.rules.show import show_items
from smallwits.cribbage.rules.simulate import keys_for


class WebGame:
    def __init__(self, agent: Policy, agent_id: str) -> None:
        self.id, self.seat = secrets.token_urlsafe(16), secrets.randbelow(2)
        self.agent, self.agent_id = agent, agent_id
        self.session, self.turns = Session(keys_for(secrets.randbits(63))), 0
        warm_up()
        self.take_turn([])

    def take_turn(self, cards: list[str]) -> None:
        session = self.session
        if session.over:
            raise UserError("the game is over; start a new one")
        lines_seen = len(narrate(session, self.seat))
        if session.in_deal:
            (session.throw if session.throwing else session.peg)(cards)
        elif cards:
            raise UserError("this deal is over; ask for the next one")
        else:
            session.deal()
        self.turns, self.lines_seen = self.turns + 1, lines_seen
        while self.awaits_agent:
            session.ask(self.agent)

    @property
    def awaits_agent(self) -> bool:
        return bool(self.session.in_deal and self.session.state.turn != self.seat)

    def as_json(self) -> dict[str, Any]:
        """The JSON that the browser needs to display the game.

        Cards are taken only from the person's own view and from the deal's public events, so no
        hidden card can leak.
        """
        session, state = self.session, self.session.state
        view = session.view() if session.in_deal else None
        phase = (
            "throw" if session.throwing else "peg" if view else "over" if session.over else "show"
        )
        log, show = narrate(session, self.seat), self._show()
        return {
            "id": self.id,
            "agent": self.agent_id,
            "turn": self.turns,
            "phase": phase,
            "score": session.score(self.seat),
            "agent_score": session.score(1 - self.seat),
            "dealer": bool(state.dealer == self.seat),
            "agent_holds": size(state.hand[1 - self.seat]),
            "hand": view.hand if view else [],
            "legal": view.legal if view else [],
            "cut": None if session.throwing else card_name(state.cut),
            "count": view.count if view else 0,
            "counts": self._counts(),
            "show": show,
            "log": log,
            "news": log[self.lines_seen : len(log) - len(show)],
            "ending": ending(session, self.seat) if session.over else None,
        }

    def _counts(self) -> list[list[dict[str, Any]]]:
        """The cards pegged in this deal, with a new list each time the count restarts from 0."""
        counts: list[list[dict[str, Any]]] = []
        for event in self.session.events():
            if event.kind is EventKind.CARD:
                *earlier, card = unpack(event.cards)
                counts += [] if earlier else [[]]
                counts[-1].append({"card": card_name(card), "yours": event.seat == self.seat})
        return counts

    def _show(self) -> list[dict[str, Any]]:
        cut = int(self.session.state.cut)
        return [
            {
                "yours": event.seat == self.seat,
                "kind": event.kind.name.lower(),
                "cards": names(event.cards),
                "points": event.points,
                "items": itemised(show_items(event.cards, cut, event.kind is EventKind.CRIB)),
            }
            for event in self.session.events()
            if event.kind in (EventKind.HAND, EventKind.CRIB)
        ]

"""One game, a decision at a time, for a person to take part in."""

from typing import NamedTuple

from smallwits.cribbage.policies.policy import OneByOne, Policy, View
from smallwits.cribbage.rules import engine
from smallwits.cribbage.rules.cards import Typed
from smallwits.cribbage.rules.engine import OVER, PEGGING, THROWING, Event, Seen
from smallwits.cribbage.rules.legal import checked_card, checked_keep, checked_throw
from smallwits.cribbage.rules.simulate import Keys, start_paired_game


class Decision(NamedTuple):
    seat: int
    deal: int
    seen: Seen
    choice: int
    """The cards kept, as a mask, or the card laid."""


class Happening(NamedTuple):
    kind: Event
    seat: int
    points: int
    cards: int
    total: int


class Session:
    def __init__(self, keys: Keys) -> None:
        self.table = engine.new_table()
        start_paired_game(self.table, keys, 0, 0)
        self.decisions: list[Decision] = []

    @property
    def over(self) -> bool:
        return self.table.phase == OVER

    @property
    def in_deal(self) -> bool:
        """Whether somebody has a decision to make."""
        return self.table.phase in (THROWING, PEGGING)

    @property
    def throwing(self) -> bool:
        return self.table.phase == THROWING

    def deal(self) -> None:
        engine.deal(self.table, 0, 0)

    def view(self) -> View:
        return View.of(self._seen())

    def events(self) -> list[Happening]:
        """Of this deal so far."""
        events = self.table.events[: self.table.event_count].tolist()
        return [Happening(Event(kind), *others) for kind, *others in events]

    def keep(self, cards: Typed) -> None:
        self._choose(checked_keep(self._seen(), cards))

    def throw(self, cards: Typed) -> None:
        self._choose(checked_throw(self._seen(), cards))

    def peg(self, card: Typed) -> None:
        self._choose(checked_card(self._seen(), card))

    def ask(self, policy: Policy) -> None:
        """Makes the policy's next decision."""
        self._choose(OneByOne(policy).ask(self._seen()))

    def _seen(self) -> Seen:
        return engine.look(self.table)

    def _choose(self, choice: int) -> None:
        table = self.table
        self.decisions.append(Decision(int(table.turn), int(table.deals), self._seen(), choice))
        (engine.keep if self.throwing else engine.peg)(table, choice)

"""One game of cribbage, advanced a decision at a time, so that a person can take part."""

from typing import NamedTuple

from smallwits.cribbage.policies.policy import OneByOne, Policy, View
from smallwits.cribbage.rules import engine
from smallwits.cribbage.rules.cards import CardsText
from smallwits.cribbage.rules.engine import GOAL, OVER, PEGGING, THROWING, State
from smallwits.cribbage.rules.events import Event, EventKind
from smallwits.cribbage.rules.legal import checked_card, checked_throw
from smallwits.cribbage.rules.observations import Observation
from smallwits.cribbage.rules.simulate import Keys, start_paired_game


class Decision(NamedTuple):
    seat: int
    deal: int
    obs: Observation
    choice: int
    """A bit mask of the four cards kept, or the number of the card pegged."""


class Session:
    def __init__(self, keys: Keys) -> None:
        self.state = State.zeros()
        start_paired_game(self.state, keys, 0, 0)
        self.decisions: list[Decision] = []

    @property
    def over(self) -> bool:
        return self.state.phase == OVER

    @property
    def in_deal(self) -> bool:
        """True while a deal is in progress, so that one of the players has a decision to make."""
        return self.state.phase in (THROWING, PEGGING)

    @property
    def throwing(self) -> bool:
        return self.state.phase == THROWING

    def score(self, seat: int) -> int:
        """As on the board, where a peg stops in the last hole."""
        return min(int(self.state.score[seat]), GOAL)

    def deal(self) -> None:
        engine.deal(self.state, 0, 0)

    def view(self) -> View:
        return View.of(self._observe())

    def events(self) -> list[Event]:
        """The events of the current deal so far."""
        events = self.state.events[: self.state.event_count].tolist()
        return [Event(EventKind(kind), *others) for kind, *others in events]

    def throw(self, cards: CardsText) -> None:
        self._choose(checked_throw(self._observe(), cards))

    def peg(self, card: CardsText) -> None:
        self._choose(checked_card(self._observe(), card))

    def ask(self, policy: Policy) -> None:
        """Lets the policy make the next decision, and plays it."""
        self._choose(OneByOne(policy).ask(self._observe()))

    def _observe(self) -> Observation:
        return engine.observe(self.state)

    def _choose(self, choice: int) -> None:
        state = self.state
        self.decisions.append(Decision(int(state.turn), int(state.deals), self._observe(), choice))
        (engine.keep if self.throwing else engine.peg)(state, choice)

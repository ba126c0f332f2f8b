"""One game, driven from Python. Decisions are checked here before the engine gets them."""

from typing import NamedTuple

from smallwits.cribbage import engine
from smallwits.cribbage.cards import Typed, card_name, mask_of, parse_exactly, show
from smallwits.cribbage.engine import OVER, PEGGING, THROWING, Event
from smallwits.cribbage.pile import LIMIT, playable
from smallwits.cribbage.policy import Policy, View
from smallwits.cribbage.simulate import Keys, start_paired_game
from smallwits.errors import UserError, one_of


class Happening(NamedTuple):
    kind: Event
    seat: int
    points: int
    cards: int
    total: int


class Session:
    def __init__(self, keys: Keys, pair: int = 0, seat: int = 0) -> None:
        self.table = engine.new_table()
        start_paired_game(self.table, keys, pair, seat)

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
        return View.of(engine.look(self.table))

    def events(self) -> list[Happening]:
        """Of this deal so far."""
        events = self.table.events[: self.table.event_count].tolist()
        return [Happening(Event(kind), *others) for kind, *others in events]

    def keep(self, cards: Typed) -> None:
        engine.keep(self.table, self._held(parse_exactly(cards, 4, "a keep")))

    def throw(self, cards: Typed) -> None:
        thrown = self._held(parse_exactly(cards, 2, "a throw"))
        engine.keep(self.table, int(self.table.hand[self.table.turn]) & ~thrown)

    def peg(self, card: Typed) -> None:
        (number,) = parse_exactly(card, 1, "a play")
        if not playable(self._held([number]), self.table.total):
            raise UserError(
                f"{card_name(number)} would take the count of {self.table.total} past {LIMIT};"
                f" play {one_of(self.view().legal)}"
            )
        engine.peg(self.table, number)

    def ask(self, policy: Policy) -> None:
        """Makes the policy's next decision."""
        name, act = ("keep", self.keep) if self.throwing else ("peg", self.peg)
        answer = getattr(policy, name)(self.view())
        try:
            act(answer)
        except UserError as error:
            raise UserError(f"{type(policy).__name__}.{name} gave {answer!r}: {error}") from None

    def _held(self, cards: list[int]) -> int:
        hand, mask = int(self.table.hand[self.table.turn]), mask_of(cards)
        if mask & ~hand:
            raise UserError(f"{show(mask & ~hand)} is not in the hand; choose from {show(hand)}")
        return mask

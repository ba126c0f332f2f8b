"""What happens in a deal, as the engine logs it."""

from enum import IntEnum
from typing import NamedTuple


class EventKind(IntEnum):
    HEELS = 0
    CARD = 1
    SAID_GO = 2
    LAST_CARD = 3
    HAND = 4
    CRIB = 5


PEGGING_EVENTS = [EventKind.CARD, EventKind.LAST_CARD]


class Event(NamedTuple):
    kind: EventKind
    seat: int
    points: int
    cards: int
    """The packed pile after a CARD, and the mask of a HAND or CRIB."""
    total: int

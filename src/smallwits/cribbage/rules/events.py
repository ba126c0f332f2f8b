"""The events that the engine logs during a deal."""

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
    """For a CARD, the packed pile with that card on it. For a HAND or a CRIB, its bit mask."""
    total: int

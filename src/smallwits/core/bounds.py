"""Number types with ranges. A config's values are checked against its constructors' types."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

Count = Annotated[int, Field(ge=1, le=10**12)]
Seed = Annotated[int, Field(ge=0, lt=2**63)]
Probability = Annotated[float, Field(ge=0, le=1)]
Discount = Annotated[float, Field(gt=0, le=1)]
NonNegative = Annotated[float, Field(ge=0)]
MAX_SIMULATIONS = 20_000  # A search tree's node numbers must fit in 16 bits.
Simulations = Annotated[int, Field(ge=0, le=MAX_SIMULATIONS)]
BatchSize = Annotated[int, Field(ge=1, le=1_000_000)]
ParallelGames = Annotated[int, Field(ge=1, le=100_000)]
OpeningMoves = Annotated[int, Field(ge=0, le=1000)]
Positive = Annotated[float, Field(gt=0)]
MatchGames = Annotated[int, Field(ge=2, le=10**9)]
MoveSeconds = Annotated[float, Field(gt=0, le=10**6)]


@dataclass(frozen=True)
class ConfigKey:
    """In a parameter's annotation: its key in the config, where a method has taken that name."""

    name: str

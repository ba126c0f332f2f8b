"""TD learning that replays the agent's "refutations": the games in which it does worst.

To find them it *walks* the agent's games, which means trying every reply to the agent's moves.
That needs only the rules, so no solver is involved.
"""

from dataclasses import dataclass
from typing import Annotated, Any

import torch
from pydantic import Field

from smallwits.core.agent import Agent, LowestBestMove
from smallwits.core.bounds import Count, ParallelGames, Probability
from smallwits.core.game import SEATS
from smallwits.core.metrics import Metrics, Report
from smallwits.learners.refutation.walk import worst_games
from smallwits.learners.td import OnlineTD
from smallwits.learners.td.rollout import Noise
from smallwits.runtime.seeds import seeded_generator

WORST_RESULT_IN_WORDS = {1: "always wins", 0: "never loses", -1: "can lose"}
WALK_STREAM = 1
"""Mixed into the seed, so the search for worst games and self-play get different random numbers."""


@dataclass(kw_only=True, eq=False)
class Refutation(OnlineTD):
    """Finds its worst games every `walk_every` games. Stops once proved optimal as X and as O."""

    parallel_games: Annotated[ParallelGames, Field(ge=2)]
    walk_every: Count
    walk_width: Annotated[int, Field(ge=1, le=1_000_000)]
    refuted_share: Probability

    def __post_init__(self) -> None:
        super().__post_init__()
        self.lines = torch.empty(0, self.game.max_length, dtype=torch.long)
        """[lines, max_length]: the moves of the worst games last found, padded with -1."""
        self.verdict = "It has not walked its games yet."
        self.is_proved = False

    def step(self, limit: int) -> Metrics:
        games_until_walk = self.walk_every - self.progress % self.walk_every
        metrics = super().step(min(limit, games_until_walk))
        if self.progress % self.walk_every == 0:
            self.find_refutations()
        return metrics

    def find_refutations(self) -> None:
        generator = seeded_generator(self.seed, self.progress, WALK_STREAM, device="cpu")
        x, o = (
            worst_games(self.agent(), sign, self.walk_width, generator) for sign in SEATS.values()
        )
        # If every reply was tried, that side is guaranteed its worst result. If X is guaranteed r,
        # O cannot get more than -r, so an O that is guaranteed -r proves both sides optimal.
        guaranteed_x, guaranteed_o = (seat.result if seat.is_exact else -1 for seat in (x, o))
        self.is_proved = guaranteed_x == -guaranteed_o
        improvable = [
            seat.lines
            for seat, opponents_guarantee in ((x, guaranteed_o), (o, guaranteed_x))
            if seat.result < -opponents_guarantee
        ]
        self.lines = torch.cat([self.lines[:0], *improvable])
        if self.is_proved:
            results = _in_words(guaranteed_x, guaranteed_o)
            self.verdict = f"Proved optimal after {self.progress:,} games: {results}."
        else:
            walk = "its last walk" if x.is_exact and o.is_exact else "a sample of its games"
            self.verdict = f"Not proved: in {walk}, {_in_words(x.result, o.result)}."

    def sample_noise(self, games: int, generator: torch.Generator) -> Noise:
        """Make `refuted_share` of the games open with moves from one of the worst games found."""
        noise, device = super().sample_noise(games, generator), generator.device
        if not len(self.lines):
            return noise
        count = int(self.refuted_share * games)
        drawn = torch.randint(len(self.lines), (count,), generator=generator, device=device)
        lines = self.lines.to(device)[drawn]
        # Each game copies a random number of those moves, and then goes on as self-play.
        lengths = (lines >= 0).sum(1, keepdim=True)
        followed = torch.rand(count, 1, generator=generator, device=device) * lengths
        plies = torch.arange(lines.shape[1], device=device)
        return noise.with_forced_moves(lines.where(plies < followed, -1))

    def agent(self) -> Agent:
        """Ties go to the lowest-numbered move, so the search follows one move per position."""
        return LowestBestMove(self.value_agent)

    def has_finished(self) -> bool:
        return self.is_proved

    def describe(self) -> str:
        method = "It replays the games in which it does worst; no solver teaches it."
        return f"{super().describe()}\n{method}"

    def report(self) -> Report:
        return super().report() + Report(
            {"refutation/proved": int(self.is_proved)}, f"No solver taught it. {self.verdict}"
        )

    def state_dict(self) -> dict[str, Any]:
        walk = {"lines": self.lines, "verdict": self.verdict, "is_proved": self.is_proved}
        return super().state_dict() | walk

    def load_state_dict(self, state: dict[str, Any]) -> None:
        super().load_state_dict(state)
        self.lines = state["lines"]
        self.verdict = state["verdict"]
        self.is_proved = state["is_proved"]


def _in_words(as_x: int, as_o: int) -> str:
    return f"as X it {WORST_RESULT_IN_WORDS[as_x]}, and as O it {WORST_RESULT_IN_WORDS[as_o]}"

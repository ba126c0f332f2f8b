"""The probability that an agent repeats its moves of a given game, if its opponent does."""

from dataclasses import dataclass
from math import prod
from typing import Self

from smallwits.core.agent import Agent
from smallwits.outside.agent import Chances, chances_in, draw, likeliest
from smallwits.outside.examined import ExaminedAgent
from smallwits.runtime.seeds import seeded_generator
from smallwits.solvers.game_tree import Line, positions_along

SEEDS_TRIED = 10_000


@dataclass(frozen=True)
class Replies:
    """An agent's decisions in one game."""

    choices: list[tuple[Chances, int]] | None
    """For each of the agent's turns: its move probabilities, and the move made in this game.

    None if the agent is random in a way that its probabilities do not describe.
    """

    @classmethod
    def of(cls, agent: Agent, sign: int, line: Line) -> Self:
        if isinstance(agent, ExaminedAgent):
            return cls(agent.choices_in(sign, line))
        states = positions_along(agent.game, line)[:-1]
        own = (agent.game.player(states) == sign).nonzero()[:, 0].tolist()
        answers = chances_in(agent.policy(states[own])) if own else []
        return cls([*zip(answers, (line[made] for made in own), strict=True)])

    @property
    def are_certain(self) -> bool:
        return self.choices is not None and all([*it] == [move] for it, move in self.choices)

    @property
    def are_its_best(self) -> bool:
        return self.choices is not None and all(move in likeliest(it) for it, move in self.choices)

    def seed(self) -> int | None:
        """A seed with which `play` samples exactly these moves. None if none is needed or found."""
        if not self.choices or self.are_certain:
            return None
        for seed in range(SEEDS_TRIED):
            generator = seeded_generator(seed, device="cpu")
            if all(draw(chances, generator) == move for chances, move in self.choices):
                return seed
        return None

    def __str__(self) -> str:
        if self.choices is None:
            return "Its answers vary, so it may not reply like this again."
        if self.are_certain:
            return "It will reply like this every time."
        chance = prod(chances.get(move, 0) for chances, move in self.choices)
        share = "under 1%" if chance < 0.005 else "over 99%" if chance > 0.995 else f"{chance:.0%}"
        return f"It has a choice of moves, and replies like this in {share} of games."

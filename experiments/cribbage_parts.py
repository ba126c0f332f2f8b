"""The agents between `heuristic` and `expert_vs_greedy`. Each adds one part of the expert."""

from smallwits.cribbage.expert.book import shipped_book
from smallwits.cribbage.expert.player import Expert
from smallwits.cribbage.policies import strategies
from smallwits.cribbage.policies.policy import BatchPolicy
from smallwits.cribbage.rules.observations import BatchPlayer, Choices, Observations

BOOK = shipped_book("greedy")
FOR_POINTS = Expert(BOOK, to_the_score=False)


class Team(BatchPolicy):
    """`keeper` picks the four cards to keep, and `pegger` the cards to peg."""

    def __init__(self, keeper: BatchPlayer, pegger: BatchPlayer) -> None:
        self.keeper, self.pegger = keeper, pegger

    def keeps(self, observations: Observations) -> Choices:
        return self.keeper.keeps(observations)

    def cards(self, observations: Observations) -> Choices:
        return self.pegger.cards(observations)


class SearchedPegging(Team):
    def __init__(self) -> None:
        super().__init__(strategies.heuristic(), FOR_POINTS)


class AndItsKeep(Team):
    def __init__(self) -> None:
        super().__init__(FOR_POINTS, FOR_POINTS)


class AndKeepToTheScore(Team):
    def __init__(self) -> None:
        super().__init__(Expert(BOOK), FOR_POINTS)

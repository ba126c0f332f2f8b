"""The agents between `heuristic` and `expert_vs_greedy`. Each adds one part of the expert."""

from smallwits.cribbage.expert.book import shipped_book
from smallwits.cribbage.expert.player import Expert
from smallwits.cribbage.policies import strategies
from smallwits.cribbage.policies.policy import Team

BOOK = shipped_book("greedy")
FOR_POINTS = Expert(BOOK, to_the_score=False)


class SearchedPegging(Team):
    def __init__(self) -> None:
        super().__init__(strategies.heuristic(), FOR_POINTS)


class AndItsKeep(Team):
    def __init__(self) -> None:
        super().__init__(FOR_POINTS, FOR_POINTS)


class AndKeepToTheScore(Team):
    def __init__(self) -> None:
        super().__init__(Expert(BOOK), FOR_POINTS)

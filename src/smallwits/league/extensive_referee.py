"""The referee of a game with chance, hidden information or real pay-offs."""

from collections.abc import Collection, Sequence
from functools import partial
from itertools import permutations

import numpy as np
from numpy.typing import NDArray

from smallwits.agents.information import PolicyTable
from smallwits.core.agent import Agent
from smallwits.core.game import Game
from smallwits.core.registry import spec_of
from smallwits.evaluation.extensive.auditor import ExtensiveAuditor, ExtensiveFindings
from smallwits.evaluation.extensive.match import play_rounds
from smallwits.league.entrants import Entrant
from smallwits.league.referee import Examination, Policy, Referee, Side
from smallwits.outside.fault_log import FaultLog
from smallwits.outside.hosted import CopyServer, hosted_agent
from smallwits.reporting.pages import audit_section
from smallwits.runtime.progress import counting
from smallwits.solvers.extensive.large import has_large_form
from smallwits.solvers.extensive.solution import solution_of


class ExtensiveReferee(Referee[Agent]):
    game: Game

    def __init__(self, game: Game, trust: Collection[str], move_seconds: float) -> None:
        super().__init__(game, trust, move_seconds)
        self.auditor = ExtensiveAuditor(game)
        self.solution = None if self.auditor.obstacle or has_large_form(game) else solution_of(game)
        if self.solution:
            self.solution.equilibrium  # noqa: B018  # Found once here, and not in each worker.

    def describe(self) -> str:
        return (
            f"A score runs from 0, for losing {self.game.stake:g} in every game, to 100% for"
            f" winning that much. Each agent plays both seats. {spec_of(self.game).caveat}"
        ).rstrip()

    def new_server(self, entrant: Entrant) -> CopyServer:
        return CopyServer(partial(entrant.load, self.game, self.trust), entrant.name)  # type: ignore[arg-type]

    def hosted(self, log: FaultLog) -> Agent:
        return hosted_agent(self.game, log)

    def load(self, side: Side) -> Agent | None:
        if self.solution and side.policy_file:
            return PolicyTable(self.game, self.solution.graph, np.load(side.policy_file))
        return super().load(side)

    def examine(self, agent: Agent, log: FaultLog | None) -> tuple[Examination, Policy | None]:
        if not isinstance(found := self.auditor.report_on_request(agent), ExtensiveFindings):
            return super().examine(agent, log)
        audit, faults = found.audit, log.messages if log else {}
        examination = Examination(audit.verdict, html=audit_section(found), faults=faults)
        examination.nash_conv = audit.nash_conv
        return examination, audit.policy

    def worked_out(self, policy_files: Sequence[str]) -> NDArray[np.float64]:
        assert self.solution
        policies, count = [np.load(file, mmap_mode="r") for file in policy_files], len(policy_files)
        is_x, results = self.solution.graph.slot_players > 0, np.zeros((count, count))
        with counting("Working out the pairings", count * (count - 1), "games") as add:
            for x, o in permutations(range(count), 2):
                results[x, o] = self.solution.values(np.where(is_x, policies[x], policies[o]))[0]
                add(1)
        return 0.5 + (results - results.T) / (4 * self.game.stake)

    def play(self, one: Agent, other: Agent, seed: int, rounds: range) -> NDArray[np.float64]:
        results = play_rounds(one, other, seed, rounds).mean(1) / self.game.stake
        return (0.5 + results.clamp(-1, 1) / 2).numpy()

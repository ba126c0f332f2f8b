"""The referee of a board game. Each game starts from a short random opening."""

from collections.abc import Collection, Sequence
from functools import partial
from html import escape
from math import nan

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from smallwits.core.agent import Agent
from smallwits.core.game import Game, State
from smallwits.evaluation.board_auditor import BoardAuditor
from smallwits.evaluation.findings import Findings
from smallwits.evaluation.match import VARIED_OPENING, play_out
from smallwits.evaluation.openings import random_openings
from smallwits.league.entrants import Entrant
from smallwits.league.expected_scores import expected_scores
from smallwits.league.referee import Examination, Policy, Referee, Side
from smallwits.outside.examined import ExaminedAgent, examined
from smallwits.outside.fault_log import FaultLog
from smallwits.outside.hosted import CopyServer, hosted_agent
from smallwits.reporting.pages import audit_section
from smallwits.runtime.seeds import seeded_generator
from smallwits.solvers.index import Index
from smallwits.solvers.size import Size
from smallwits.solvers.turns import Turn

SHORT_OPENING = 2
"""In a small game, a longer opening would often decide the result."""


class BoardReferee(Referee[Agent]):
    game: Game

    def __init__(
        self,
        game: Game,
        trust: Collection[str],
        move_seconds: float,
        opening_moves: int | None = None,
    ) -> None:
        super().__init__(game, trust, move_seconds)
        self.auditor = BoardAuditor(game)
        table = self.auditor.table
        self.levels = table.levels if table and table.size is Size.SMALL else None
        # In a large game, keeping every position that is met would fill the memory.
        self.start = Turn.opening(game) if self.levels else None
        if opening_moves is None:
            opening_moves = SHORT_OPENING if self.levels else VARIED_OPENING
        lengths = torch.arange(min(opening_moves, game.max_length) + 1.0)
        choices = game.legal_moves(game.initial(1, "cpu")).sum()
        # A length's share follows its number of openings, so that no one game counts for much.
        self.shares = (lengths * choices.log()).double().softmax(0)

    def describe(self) -> str:
        longest, solved = len(self.shares) - 1, self.auditor.positions
        start = f"after up to {longest} random moves" if longest else "from the first move"
        games = f"Games start {start}, and each opening is played from both seats."
        if self.levels:
            return f"{games} Mistakes are counted in all {self.levels.positions:,} positions."
        if solved:
            return (
                f"{games} Mistakes are counted in {len(solved.solved.states):,} solved positions."
            )
        return games

    def new_server(self, entrant: Entrant) -> CopyServer:
        return CopyServer(partial(entrant.load, self.game, self.trust), entrant.name)  # type: ignore[arg-type]

    def hosted(self, log: FaultLog) -> Agent:
        return hosted_agent(self.game, log)

    def load(self, side: Side) -> Agent | None:
        if self.levels and side.policy_file:
            return _PolicyTable(self.game, self.levels.index, np.load(side.policy_file))
        return super().load(side)

    def examine(self, agent: Agent, log: FaultLog | None) -> tuple[Examination, Policy | None]:
        if not self.auditor.positions:
            return super().examine(agent, log)
        agent = examined(agent)
        found = self.auditor.comparable_report(agent)
        faults = log.messages if log else {}
        if log and isinstance(agent, ExaminedAgent) and not agent.goes_by_position:
            # It cannot be blamed for failing on a question that no game would ask.
            faults = {position: faults[position] for position in faults if position in log.in_games}
        if not isinstance(found, Findings):
            return Examination(html=f"<section>{escape(found.text)}</section>", faults=faults), None
        audit = found.audit
        # A count from only its own games could not be compared with the other agents'.
        mistakes = found.mistakes if not audit or audit.asked == audit.positions else nan
        examination = Examination(mistakes=mistakes, html=audit_section(found), faults=faults)
        if not audit:
            return examination, None
        examination.verdict, examination.nash_conv = audit.verdict, audit.nash_conv
        return examination, None if audit.policy is None else audit.policy.float().numpy()

    def worked_out(self, policy_files: Sequence[str]) -> NDArray[np.float64]:
        assert self.levels
        policies = [np.asarray(np.load(file, mmap_mode="r")) for file in policy_files]
        return expected_scores(self.levels, self.shares.numpy(), policies)

    def play(self, one: Agent, other: Agent, seed: int, rounds: range) -> NDArray[np.float64]:
        generator = seeded_generator(seed, rounds.start, device="cpu")
        lengths = torch.multinomial(self.shares, len(rounds), True, generator=generator)
        openings = random_openings(self.game, lengths, generator).moves
        as_x, as_o = (
            np.array(play_out({sign: one, -sign: other}, openings, generator, self.start)[0])
            for sign in (1, -1)
        )
        return 0.5 + (as_x - as_o) / 4


class _PolicyTable(Agent):
    """Plays as an examined agent answered. A row of zeros is a position in which it forfeits."""

    def __init__(self, game: Game, index: Index, table: NDArray[np.float32]) -> None:
        self.game, self.index, self.table = game, index, torch.from_numpy(table)

    def policy(self, state: State) -> Tensor:
        return self.table[self.index.nodes(state)]

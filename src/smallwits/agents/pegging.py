"""A cribbage agent whose keep adds a network's prediction of the pegging."""

from typing import Annotated

import torch
from pydantic import Field

from smallwits.agents.classifier import Predictor
from smallwits.bounds import NonNegative
from smallwits.cribbage import Cribbage, strategies
from smallwits.cribbage.keep_rules import OVER_CUTS, WITHOUT_CUT
from smallwits.cribbage.policy import RulePolicy
from smallwits.cribbage.show import RANK_SETS
from smallwits.encodings import RankCounts

LEAST, MOST = -18, 19
"""The published range of one deal's pegging difference, which the network sees as 0 to 1."""


class PeggingAgent(RulePolicy):
    """The heuristic's rules, with one forward pass over every rank set as a table to look up."""

    def __init__(
        self,
        predict: Predictor,
        game: Cribbage,
        encoding: RankCounts,
        average_over_cut: bool,
        endgame_factor: NonNegative,
        endgame_from: Annotated[int, Field(ge=0, le=121)],
    ) -> None:
        dealer, rank_sets = torch.cartesian_prod(torch.arange(2), torch.arange(len(RANK_SETS))).T
        pegging = LEAST + (MOST - LEAST) * predict(encoding(rank_sets, dealer)).double()
        rules = strategies.heuristic()
        keep = rules.keep._replace(
            hand=OVER_CUTS if average_over_cut else WITHOUT_CUT,
            pegging=pegging.view(2, -1).numpy(),
            endgame_factor=float(endgame_factor),
            endgame_from=endgame_from,
        )
        super().__init__(rules._replace(keep=keep))

    def without_network(self) -> RulePolicy:
        keep = self.strategy.keep._replace(pegging=0 * self.strategy.keep.pegging)
        return RulePolicy(self.strategy._replace(keep=keep))

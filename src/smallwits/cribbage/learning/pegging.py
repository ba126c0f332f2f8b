"""A cribbage agent that picks four cards to keep, using a network to predict their pegging."""

from typing import Annotated

import torch
from pydantic import Field

from smallwits.agents.classifier import Predictor
from smallwits.core.bounds import NonNegative
from smallwits.cribbage.learning.encodings import RankCounts
from smallwits.cribbage.policies import strategies
from smallwits.cribbage.policies.keep_rules import OVER_CUTS, WITHOUT_CUT
from smallwits.cribbage.policies.policy import Cribbage, RulePolicy
from smallwits.cribbage.rules.show import RANK_SETS

LEAST, MOST = -18, 19
"""The range of our pegging points less the opponent's in a deal, as in the published method.

Targets are scaled from this range to 0..1.
"""


class PeggingAgent(RulePolicy):
    """The heuristic agent, which also counts predicted pegging points when picking four cards.

    The network runs once on all 1,820 four-card hands (suits ignored), to fill a look-up table.
    """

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

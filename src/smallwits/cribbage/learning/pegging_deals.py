"""A data set of simulated deals.

The input is four random cards. The target is their pegging points less the greedy opponent's.
"""

from typing import Annotated

import torch
from pydantic import Field

from smallwits.cribbage.learning.encodings import RankCounts
from smallwits.cribbage.learning.pegging import LEAST, MOST
from smallwits.cribbage.learning.streams import CARDS, DEALERS
from smallwits.cribbage.policies import strategies
from smallwits.cribbage.policies.policy import Cribbage
from smallwits.cribbage.rules.simulate import simulate_deals
from smallwits.data.data_set import DataSet, Examples
from smallwits.optim.losses import Loss
from smallwits.runtime.seeds import derive_seed, seeded_generator


class PeggingDeals(DataSet):
    loss = Loss.REGRESSION
    outputs = 1

    def __init__(
        self,
        game: Cribbage,
        encoding: RankCounts,
        rows: Annotated[int, Field(ge=1, le=20_000_000)],
        seed: int = 0,
    ) -> None:
        self.encoding, self.rows, self.seed = encoding, rows, seed

    def examples(self) -> Examples:
        generator = seeded_generator(self.seed, DEALERS, device="cpu")
        dealer = torch.randint(2, (self.rows,), generator=generator)
        sides = strategies.heuristic()._replace(keep=strategies.random().keep), strategies.greedy()
        deals = simulate_deals(sides, dealer.numpy(), derive_seed(self.seed, CARDS))
        targets = (torch.from_numpy(deals.pegging) - LEAST) / (MOST - LEAST)
        return Examples(self.encoding(torch.from_numpy(deals.rank_set), dealer), targets[:, None])

    def describe(self) -> str:
        return f"{self.rows:,} simulated deals"

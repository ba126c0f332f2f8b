"""A cribbage agent that chooses its pegging cards with a network, without search."""

import numpy as np
import torch

from smallwits.agents.classifier import Predictor
from smallwits.cribbage.expert.book import shipped_book
from smallwits.cribbage.expert.opponent_model import OpponentName
from smallwits.cribbage.expert.player import Expert
from smallwits.cribbage.learning.encodings import CardFeatures
from smallwits.cribbage.policies.policy import BatchPolicy, Cribbage
from smallwits.cribbage.rules.observations import Choices, Observations, cards_at


class PegNetAgent(BatchPolicy):
    """The expert picks the four cards to keep, and the network picks each card to peg.

    The network does not see the game's score, so a card that wins at once is always played.
    """

    def __init__(
        self, predict: Predictor, game: Cribbage, encoding: CardFeatures, opponent: OpponentName
    ) -> None:
        self.predict, self.encoding = predict, encoding
        self.keeper = Expert(shipped_book(opponent))

    def keeps(self, observations: Observations) -> Choices:
        return self.keeper.keeps(observations)

    def cards(self, observations: Observations) -> Choices:
        features, options, winning = self.encoding(observations)
        values = np.full(options.shape, -np.inf)
        values[options] = self.predict(torch.from_numpy(features[options]))[:, 0].nan_to_num()
        return cards_at(observations, np.where(winning, np.inf, values).argmax(1))

"""A data set of the expert's pegging decisions, with the search's value for each playable card."""

from typing import Annotated

import numpy as np
import torch
from pydantic import Field

from smallwits.cribbage.expert.book import Book, shipped_book
from smallwits.cribbage.expert.build import modelled_opponent
from smallwits.cribbage.expert.opponent_model import OpponentName
from smallwits.cribbage.expert.player import Expert
from smallwits.cribbage.learning.encodings import CardFeatures
from smallwits.cribbage.learning.streams import CARDS
from smallwits.cribbage.policies.policy import Cribbage
from smallwits.cribbage.rules.observations import Choices, Observations, cards_at
from smallwits.cribbage.rules.simulate import GAMES_AT_ONCE, first_deals, in_chunks, keys_for
from smallwits.data.data_set import DataSet, Examples
from smallwits.optim.losses import Loss
from smallwits.runtime.seeds import derive_seed


class SearchedCards(DataSet):
    """A card's target is its value in points, less the mean value of all the playable cards."""

    loss = Loss.REGRESSION
    outputs = 1

    def __init__(
        self,
        game: Cribbage,
        encoding: CardFeatures,
        deals: Annotated[int, Field(ge=1, le=1_000_000)],
        opponent: OpponentName,
        seed: int = 0,
    ) -> None:
        self.encoding, self.deals, self.opponent, self.seed = encoding, deals, opponent, seed

    def examples(self) -> Examples:
        book, keys = shipped_book(self.opponent), keys_for(derive_seed(self.seed, CARDS))
        opponent = modelled_opponent(self.opponent, book)

        def play(start: int, stop: int) -> list[Examples]:
            teacher = _Teacher(book, self.encoding)
            first_deals((teacher, opponent), np.arange(start, stop) % 2, keys, start)
            return teacher.batches

        batches = [part for parts in in_chunks(play, self.deals, GAMES_AT_ONCE) for part in parts]
        return Examples(*map(torch.cat, zip(*batches, strict=True)))

    def describe(self) -> str:
        return f"The expert's choices in {self.deals:,} deals"


class _Teacher(Expert):
    """An expert that saves training examples whenever it has a choice of card to peg."""

    def __init__(self, book: Book, encoding: CardFeatures) -> None:
        super().__init__(book, to_the_score=False)
        self.encoding, self.batches = encoding, list[Examples]()

    def cards(self, observations: Observations) -> Choices:
        values = self.card_values(observations)["match_points"]
        features, options, _ = self.encoding(observations)
        targets = values - values.mean(1, where=options, keepdims=True)
        contested = options & (options.sum(1, keepdims=True) > 1)
        self.batches.append(
            Examples(
                torch.from_numpy(features[contested]),
                torch.from_numpy(targets[contested, None]).float(),
            )
        )
        return cards_at(observations, values.argmax(1))

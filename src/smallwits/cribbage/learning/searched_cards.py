"""The expert's pegging as a data set: each card that it weighed, and by how much it fell short."""

from typing import Annotated

import numpy as np
import torch
from pydantic import Field

from smallwits.cribbage.expert.book import Book, OpponentModel, shipped_book
from smallwits.cribbage.expert.build import modelled_opponent
from smallwits.cribbage.expert.player import Expert
from smallwits.cribbage.learning.encodings import CardFeatures
from smallwits.cribbage.policies.policy import Cribbage
from smallwits.cribbage.rules.observations import Choices, Sights, cards_at
from smallwits.cribbage.rules.simulate import TABLES_AT_ONCE, first_deals, in_chunks, keys_for
from smallwits.data.data_set import DataSet, Examples
from smallwits.optim.losses import Loss
from smallwits.seeds import derive_seed

CARDS = 101
"""A random stream, clear of the learner's and the evaluator's."""


class SearchedCards(DataSet):
    """A target is the card's worth in points, less the mean of the cards that could be laid."""

    loss = Loss.REGRESSION
    outputs = 1

    def __init__(
        self,
        game: Cribbage,
        encoding: CardFeatures,
        deals: Annotated[int, Field(ge=1, le=1_000_000)],
        opponent: OpponentModel,
        seed: int = 0,
    ) -> None:
        self.encoding, self.deals, self.opponent, self.seed = encoding, deals, opponent, seed

    def examples(self) -> Examples:
        book, keys = shipped_book(self.opponent), keys_for(derive_seed(self.seed, CARDS))
        opponent = modelled_opponent(self.opponent, book)

        def play(start: int, stop: int) -> list[Examples]:
            teacher = _Teacher(book, self.encoding)
            first_deals((teacher, opponent), np.arange(start, stop) % 2, keys, start)
            return teacher.lessons

        lessons = [part for parts in in_chunks(play, self.deals, TABLES_AT_ONCE) for part in parts]
        return Examples(*map(torch.cat, zip(*lessons, strict=True)))

    def describe(self) -> str:
        return f"The expert's choices in {self.deals:,} deals"


class _Teacher(Expert):
    def __init__(self, book: Book, encoding: CardFeatures) -> None:
        super().__init__(book, to_the_score=False)
        self.encoding, self.lessons = encoding, list[Examples]()

    def cards(self, sights: Sights) -> Choices:
        worths = self.card_worths(sights).real
        features, options, _ = self.encoding(sights)
        targets = worths - worths.mean(1, where=options, keepdims=True)
        real = options & (options.sum(1, keepdims=True) > 1)
        self.lessons.append(
            Examples(
                torch.from_numpy(features[real]), torch.from_numpy(targets[real, None]).float()
            )
        )
        return cards_at(sights, worths.argmax(1))

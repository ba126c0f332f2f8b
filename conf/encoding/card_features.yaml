# Cribbage: a card, the cards seen, and what each reply and our best answer to it would score.
_target_: smallwits.cribbage.learning.encodings.CardFeatures

# Cribbage: the cards that the expert weighed, and what its search made of each.
_target_: smallwits.cribbage.learning.searched_cards.SearchedCards
deals: 60000
opponent: greedy  # Whom it expects and plays: greedy or sound.

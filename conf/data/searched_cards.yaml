# Cribbage: each card that the expert could have played, with the value that its search gave it.
_target_: smallwits.cribbage.learning.searched_cards.SearchedCards
deals: 60000
opponent: greedy  # The opponent that the expert assumes and plays against: greedy or sound.

# Cribbage: each card that agent=expert could have played, labelled with its search's value.
_target_: smallwits.cribbage.learning.searched_cards.SearchedCards
deals: 60000
opponent: greedy  # Whom the expert models and plays: greedy, or sound (plays by rules of thumb).

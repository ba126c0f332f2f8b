defaults:
  - common
  - parts
  - _self_

agent: null  # A run folder, a built-in name, or your own, as in bot.py:leftmost. null: the newest run.
move_seconds: null  # The time limit per move for an agent of your own. null: 30.

# Any game but cribbage. The keys of a search or of solved positions need a board game.
position: null  # null: the opening.
simulations: null  # Per move, for an agent that searches. 0: no search.
depth: null  # How many moves agent=minimax looks ahead.

# Cribbage
hand: null  # The six cards dealt, or the four kept after the discard.
dealer: null  # true: it is your crib.
cut: null
crib: null  # true: score the four cards as a crib.
played: null  # Both players' cards so far, in order, to rank your next card. Empty: you lead.
thrown: null  # With `played`: the two cards that you put in the crib.
score: null
opponent_score: null

hydra:
  run:
    dir: .
  help:
    header: "Show what an agent thinks of each move: agent=RUN position=x.o/.x./..o"

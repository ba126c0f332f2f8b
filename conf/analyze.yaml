defaults:
  - common
  - parts
  - _self_

agent: null  # A run folder, a built-in name, or your own, as in bot.py:leftmost. null: the newest run.
move_seconds: null  # The longest that an agent from outside may take over a move. null: 30.

# Board games
position: null  # null: the opening.
simulations: null  # Of a searching agent. 0: its network alone.
depth: null  # Of minimax: how many moves it looks ahead.

# Cribbage
hand: null  # Six cards to throw from, or the four kept.
dealer: null  # true: it is your crib.
cut: null
crib: null  # true: score the four as a crib.
played: null  # Both players' cards so far, in order, to rank your next. Empty: you lead.
thrown: null  # With that, your two in the crib, if you remember them.
score: null
opponent_score: null

hydra:
  run:
    dir: .
  help:
    header: "Show what an agent thinks of each move: agent=RUN position=x.o/.x./..o"
